# shellcheck shell=bash
# Completion of gctop(1) in bash. gctop itself decides what to offer.

_gctop() {
    local program word partial=${2#=}
    program=$(type -P "${1/#\~/$HOME}") || return
    COMPREPLY=()
    local offers
    mapfile -t offers < <("$program" --complete \
        "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$partial" 2>/dev/null)
    for word in "${offers[@]%%$'\t'*}"; do
        case $word in
        :command*) _command_offset "${word#* }" ;;
        :files)
            compopt -o filenames 2>/dev/null
            mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$partial")
            ;;
        "$partial"*) COMPREPLY+=("$word") ;;
        esac
    done
}

complete -F _gctop gctop
