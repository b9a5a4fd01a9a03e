# shellcheck shell=bash disable=SC2154,SC2317
# One look at a JVM, beside `jstat -gccause`: each round has a fresh JVM, so gctop's figures include
# the attach. CPU time is that of the command and its children, and memory the peak of the largest.
# What the JVM itself spends on the attach has a row of its own.
# shellcheck source=tests/bench/jvm.bash
. tests/bench/jvm.bash

# look FIGURE COMMAND...: runs the command on a fresh JVM.
look() {
    local figure=$1 TIMEFORMAT='%3R %3U %3S' before
    shift
    serve -cp "$classes" Lab
    read -r _ <&8
    before=$(cpu_ms "$jvm")
    { time /usr/bin/time -o "$scratch/memory" -f %M "$@" "$jvm" >/dev/null; } 2>"$scratch/time" ||
        return
    case $figure in
    wall) awk '{print $1 * 1000}' "$scratch/time" ;;
    cpu) awk '{print ($2 + $3) * 1000}' "$scratch/time" ;;
    memory) awk '{print $1 / 1024}' "$scratch/memory" ;;
    target) awk -v before="$before" '{print $1 - before}' <(cpu_ms "$jvm") ;;
    esac
    finish
}

ours='gctop -b -n 1' peer='jstat -gccause'
compare "JVM: CPU of one look, ms, against jstat" '<= 0.1' 7 "look cpu $ours" "look cpu $peer"
compare "JVM: memory of one look, MiB, against jstat" '<= 0.2' 3 "look memory $ours" "look memory $peer"
compare "JVM: time to the first figures, ms, against jstat" '<= 1' 7 "look wall $ours" "look wall $peer"
# shellcheck disable=SC2086
figure "JVM: its own CPU for the first attach, ms" - "$(look target $ours)"
