# shellcheck shell=bash disable=SC2154
# The Erlang agent, on Debian's OTP, under `gctop run`. Costs are the CPU time of the whole node,
# with the VM's default flags, and so include answering the polls and the schedulers' spinning.
#
# - Sweeps: 100,000 processes, of which 1,000 wake three times a second. A first sweep is what a
#   new monitor causes up to its first whole ranking. A later one is the mean of five more polls,
#   with the pacing lifted so that each poll sweeps. The peer is one run of etop's collector.
# - Growth: the share of a core that one monitor costs once its first sweep is done.
# - A million processes: the node's peak RSS over that before the monitor came, and the slowest
#   of 40 polls that begin with the first sweep and keep changing the sort order.
# - Throughput: round trips among 50 pairs of processes, watched against bare on the same node.
#   It has one scheduler, which then does all the agent's work too. With two, the rate jumps
#   between two levels, a factor of two apart.
# - Locks: a monitor's sample of all locks against lcnt:collect and lcnt:conflicts.
workloads=$GCTOP_BUILD/tests/workloads/erlang

# start_node ERL: sets $node. It evaluates what `ask` sends, and ends with `stop_node`.
start_node() {
    rm -f "$scratch/in" "$scratch/out"
    mkfifo "$scratch/in" "$scratch/out"
    gctop run --agent erlang -- "$1" -noshell +P 2000000 \
        -pa "$workloads" -s lab main <"$scratch/in" >"$scratch/out" &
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

first_sweep() {
    cost 1 watch -d 0.2 && unwatch
}

# per_sample COUNT DIVISOR OPTION...: the cost of so many more samples.
per_sample() {
    local count=$1 divisor=$2
    shift 2
    watch "$@" && await has_samples $(($(wc -l <"$scratch/samples") + 1)) &&
        cost "$divisor" await has_samples $(($(wc -l <"$scratch/samples") + count)) && unwatch
}

watched_messages() {
    watch "$@" && ask 'measure:messages(1000)' && unwatch
}

GCTOP_ERLANG_SWEEP_PERCENT=100 start_node erl
ask 'measure:mostly_idle(100000), timer:sleep(1000)' >/dev/null
figure 'Erlang: control, CPU ms a second of 100k processes, unwatched' - "$(cost 3 sleep 3)"
etop='cost 1 ask "measure:etop()"'
compare 'Erlang: first sweep of 100k processes, CPU ms, against etop' '<= 0.333' 5 first_sweep "$etop"
compare 'Erlang: later sweep of 100k processes, CPU ms, against etop' '<= 0.1' 5 \
    'per_sample 5 5 -d 0.2' "$etop"
stop_node

ERL_FLAGS='+S 1' start_node erl
bare='ask "measure:messages(1000)"'
compare 'Erlang: round trips a second, bare against bare (noise)' - 7 "$bare" "$bare"
compare 'Erlang: round trips a second, watched' '>= 0.95' 15 watched_messages "$bare"
compare 'Erlang: round trips a second, watched with --deep' '>= 0.95' 15 'watched_messages --deep' "$bare"
stop_node

start_node erl
alive=0
for count in 1000 10000 100000 1000000; do
    ask "lab:crowd($((count - alive)))" >/dev/null
    alive=$count
    if ((count == 1000000)); then
        rss=$(memory_mib "$node" VmRSS)
        echo 5 >"/proc/$node/clear_refs"
        figure 'Erlang: slowest poll at 1M processes, ms' '<= 100' \
            "$(erl -noshell -pa "$workloads" -run measure slowest_poll "$GCTOP_DIR/$node.sock" 40)"
    fi
    seconds=$((count == 1000000 ? 10 : 3))
    figure "Erlang: % of a core to watch $count processes" - "$(per_sample $seconds $((seconds * 10)) -d 1)"
done
figure 'Erlang: MB that the agent adds at 1M processes' '<= 64' \
    "$(memory_mib "$node" VmHWM | awk -v rss="$rss" '{print ($1 - rss) * 1.048576}')"
stop_node

start_node "$(runtime/erlang/erlang-lcnt-vm)/bin/erl"
ask 'lab:crowd(1000)' >/dev/null
compare 'Erlang: a sample of the locks of 1k processes, CPU ms, against lcnt' - 3 \
    'per_sample 2 2 -d 2' 'cost 1 ask "measure:lcnt()"'
stop_node
