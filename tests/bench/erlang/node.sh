# shellcheck shell=bash disable=SC2154
# What the benchmarks of an Erlang node share.
workloads=$GCTOP_BUILD/tests/workloads/erlang

under_gctop() {
    exec gctop run --agent erlang -- "$@"
}

# start_node WORD...: runs erl by these words, and sets $node. The node evaluates what `ask` sends,
# and ends with `stop_node`.
start_node() {
    rm -f "$scratch/in" "$scratch/out"
    mkfifo "$scratch/in" "$scratch/out"
    "$@" -noshell -pa "$workloads" -s lab main <"$scratch/in" >"$scratch/out" &
    node=$!
    exec 3>"$scratch/in" 4<"$scratch/out"
    read -r _ <&4
}

stop_node() {
    exec 3>&- 4<&-
    wait "$node"
}

ask() {
    local answer
    echo "$1" >&3
    read -r answer <&4 && echo "${answer#= }"
}

# watch OPTION...: sets $monitor, once it has ranked every process.
watch() {
    : >"$scratch/samples"
    gctop -b --format json "$@" "$node" >"$scratch/samples" 3>&- &
    monitor=$!
    await grep -qE '"sums":\{[^}]*"heap_bytes"' "$scratch/samples"
}

unwatch() {
    kill "$monitor"
    wait "$monitor"
    ask 'timer:sleep(100)' >/dev/null
}

has_samples() {
    (($(wc -l <"$scratch/samples") >= $1))
}

# cost DIVISOR COMMAND...: the node's CPU milliseconds for the command.
cost() {
    local before divisor=$1
    shift
    before=$(cpu_ms "$node")
    "$@" >/dev/null || return
    awk -v a="$before" -v b="$(cpu_ms "$node")" -v n="$divisor" 'BEGIN {print (b - a) / n}'
}

# per_sample COUNT DIVISOR OPTION...: the cost of so many more samples.
per_sample() {
    local count=$1 divisor=$2
    shift 2
    watch "$@" && await has_samples $(($(wc -l <"$scratch/samples") + 1)) &&
        cost "$divisor" await has_samples $(($(wc -l <"$scratch/samples") + count)) && unwatch
}
