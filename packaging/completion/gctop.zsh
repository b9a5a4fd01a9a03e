#compdef gctop
# Completion of gctop(1) in zsh. gctop itself decides what to offer.

local program=${${(Q)words[1]}/#\~/$HOME} line ret=1
local -a before=("${(@Q)words[2,CURRENT-1]}") offers
compset -P '--[a-z-]##=' && before+=("${IPREFIX%=}")

for line in ${(f)"$("$program" --complete "$before[@]" "$PREFIX" 2>/dev/null)"}; do
    case $line in
    (:command*)
        shift ${line#* } words
        (( CURRENT -= ${line#* } ))
        IPREFIX= PREFIX=$IPREFIX$PREFIX _normal
        return
        ;;
    (:files) _files && ret=0 ;;
    (*) offers+=("${line/$'\t'/:}") ;;
    esac
done
_describe gctop offers && ret=0
return ret
