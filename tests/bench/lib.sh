# shellcheck shell=bash
# What the benchmarks share. Each tests/bench/NAME.sh is sourced by `run`, with $scratch as a
# folder of its own, and prints its rows through compare and figure.

# row LABEL OURS PEER RESULT TARGET VERDICT
row() {
    printf '| %s | %s | %s | %s | %s | %s |\n' "$@"
}

# quartiles: reads numbers, prints the first quartile, the median and the third.
quartiles() {
    sort -g | awk '{v[NR] = $1} END {
        q = int((NR + 3) / 4)
        print v[q], (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2, v[NR + 1 - q]}'
}

# verdict TARGET LOW HIGH: whether the whole range meets a target such as "<= 1.15" or ">= 0.98".
verdict() {
    awk -v target="$1" -v low="$2" -v high="$3" 'BEGIN {
        if (split(target, t, " ") < 2) { print "-"; exit }
        most = t[1] == "<="
        if (most ? high <= t[2] : low >= t[2]) print "met"
        else if (most ? low > t[2] : high < t[2]) print "MISSED"
        else print "inconclusive"}'
}

# paired LABEL TARGET ROUNDS COMMAND...: the command prints two numbers, ours and the peer's. The row
# has the median of their ratios, with its quartiles.
paired() {
    local label=$1 target=$2 rounds=${ROUNDS:-$3} round pairs='' low middle high
    for ((round = 0; round < rounds; round++)); do
        pairs+=$("${@:4}")$'\n' || { row "$label" - - - "$target" FAILED; return 1; }
    done
    read -r low middle high < <(printf %s "$pairs" | awk '{print $1 / $2}' | quartiles)
    row "$label" \
        "$(printf %s "$pairs" | cut -d' ' -f1 | quartiles | awk '{printf "%.4g", $2}')" \
        "$(printf %s "$pairs" | cut -d' ' -f2 | quartiles | awk '{printf "%.4g", $2}')" \
        "$(printf '%.4g× (%.4g–%.4g)' "$middle" "$low" "$high")" \
        "$target" "$(verdict "$target" "$low" "$high")"
}

in_turn() {
    local a b
    if ((round % 2)); then
        b=$(eval "$2") && a=$(eval "$1")
    else
        a=$(eval "$1") && b=$(eval "$2")
    fi && echo "$a $b"
}

# compare LABEL TARGET ROUNDS OURS PEER: OURS and PEER are commands that each print one number.
# They take turns to go first.
compare() {
    paired "$1" "$2" "$3" in_turn "$4" "$5"
}

at_once() {
    local a b first
    exec {first}< <(eval "$1")
    b=$(eval "$2")
    read -r a <&"$first"
    exec {first}<&-
    [ -n "$a" ] && [ -n "$b" ] && echo "$a $b"
}

# duet LABEL TARGET ROUNDS OURS PEER: as compare, but the two run at the same time, and measure CPU
# time. A virtual machine's speed drifts by a tenth within seconds, and then does so for both.
duet() {
    paired "$1" "$2" "$3" at_once "$4" "$5"
}

# For the two sides of a duet that have one busy thread each: the cores drift apart too.
# shellcheck disable=SC2034
one_core=(taskset -c "$(($(nproc) - 1))")

# figure LABEL TARGET VALUE: a figure that has a bound of its own and no peer. "-" is no target.
figure() {
    [ -n "$3" ] || { row "$1" - - - "$2" FAILED; return 1; }
    row "$1" "$(printf %.4g "$3")" - - "$2" "$(verdict "$2" "$3" "$3")"
}

# await COMMAND...: waits up to two minutes for the command to succeed.
await() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < deadline)) || { echo "gave up waiting for: $*" >&2; return 1; }
        sleep 0.02
    done
}

# cpu_ms PID: the CPU time of all the live threads of a process.
cpu_ms() {
    cat /proc/"$1"/task/*/schedstat | awk '{n += $1} END {printf "%.3f\n", n / 1e6}'
}

# memory_mib PID FIELD: VmRSS, VmHWM or RssAnon.
memory_mib() {
    awk -v field="$2:" '$1 == field {print $2 / 1024}' /proc/"$1"/status
}

# instructions COMMAND...: counted by valgrind, so the same however busy the machine is.
instructions() {
    valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=/dev/null "$@" 2>&1 >/dev/null |
        awk '/I +refs/ {gsub(",", "", $NF); print $NF}'
}
