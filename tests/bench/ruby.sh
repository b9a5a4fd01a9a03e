# shellcheck shell=bash disable=SC2154
# What the Ruby agent costs its host.
#
# Allocation: valgrind counts the instructions of a loop that does nothing but allocate, at two
# lengths. The difference leaves out Ruby's start and the agent's loading. Without RubyGems the heap
# is at its smallest and collections at their most frequent. It runs on the system's Ruby and on
# each that `make test-matrix` has installed.

workloads=tests/workloads/ruby

# loop_instructions RUBY [OPTION]: for each object.
loop_instructions() {
    local short long
    export RUBYLIB=$GCTOP_BUILD/lib/gctop/ruby
    short=$(instructions "$@" --disable-gems $workloads/allocate.rb 50000) &&
        long=$(instructions "$@" --disable-gems $workloads/allocate.rb 550000) &&
        awk -v a="$short" -v b="$long" 'BEGIN {if (b <= a) exit 1; print (b - a) / 500000}'
}

for ruby in ruby "${XDG_CACHE_HOME:-$HOME/.cache}"/gctop/toolchains/ruby-*/bin/ruby; do
    command -v "$ruby" >/dev/null || continue
    ROUNDS=1 compare "Ruby $("$ruby" -e 'print RUBY_VERSION'): instructions an allocation" '<= 1.005' 1 \
        "loop_instructions '$ruby' -rgctop" "loop_instructions '$ruby'" || exit
done
