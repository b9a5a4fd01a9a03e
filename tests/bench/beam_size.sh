# shellcheck shell=bash disable=SC2154
# How the Erlang agent's costs grow with the node. They are the CPU time of the whole node.
#
# - A first sweep is what a new monitor causes up to its first whole ranking. The peer is one run of
#   etop's collector.
# - Growth: the share of a core that one monitor costs once its first sweep is done.
# - A million processes: the node's peak RSS over that before the monitor came, and the slowest
#   of 40 polls that begin with the first sweep and keep changing the sort order.
# - Locks: a monitor's sample of all locks against lcnt:collect and lcnt:conflicts.
# shellcheck source=tests/bench/erlang/node.sh
. tests/bench/erlang/node.sh

first_sweep() {
    cost 1 watch -d 0.2 && unwatch
}

GCTOP_ERLANG_SWEEP_PERCENT=100 start_node under_gctop erl
ask 'measure:mostly_idle(100000), timer:sleep(1000)' >/dev/null
compare 'Erlang: first sweep of 100k processes, CPU ms, against etop' '<= 0.333' 5 first_sweep \
    'cost 1 ask "measure:etop()"'
stop_node

start_node under_gctop erl +P 2000000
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

start_node under_gctop "$(runtime/erlang/erlang-lcnt-vm)/bin/erl"
ask 'lab:crowd(1000)' >/dev/null
compare 'Erlang: a sample of the locks of 1k processes, CPU ms, against lcnt' - 3 \
    'per_sample 2 2 -d 2' 'cost 1 ask "measure:lcnt()"'
stop_node
