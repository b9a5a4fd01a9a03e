# shellcheck shell=bash disable=SC2154
# The Erlang agent, on Debian's OTP. Costs are the CPU time of the whole node, with the VM's default
# flags, and so include answering the polls and the schedulers' spinning.
#
# - A visit: `gctop -b -n 15 PID` on a distributed node of 100,000 idle processes, from before the
#   attach to the end, as a share of one core; and the age of the oldest ranking after the first.
#   Processes that proc_lib starts cost more, since each is woken once for its name.
# - Sweeps: 100,000 processes, of which 1,000 wake three times a second. A later sweep is the mean
#   of ten polls, with the pacing lifted so that each sweeps. When processes come and go, none can
#   be skipped. The peer is one run of etop's collector.
# shellcheck source=tests/bench/erlang/node.sh
. tests/bench/erlang/node.sh

# visit LABEL EXPRESSION: on a new node, whose processes the expression makes.
visit() {
    local started ms port=$((20000 + RANDOM % 10000))
    HOME=$scratch ERL_EPMD_PORT=$((port + 1)) start_node erl -name bench@127.0.0.1 \
        -start_epmd false -erl_epmd_port $port -kernel inet_dist_use_interface '{127,0,0,1}'
    ask "$2, timer:sleep(1000)" >/dev/null
    started=$EPOCHREALTIME
    ms=$(cost 1 gctop -b -n 15 --format json -o "$scratch/visit" --agent erlang "$node")
    figure "Erlang: % of a core for a visit to 100k idle $1" '<= 5' \
        "$(awk -v ms="$ms" -v a="$started" -v b="$EPOCHREALTIME" 'BEGIN {print ms / 10 / (b - a)}')"
    figure 'Erlang: the oldest ranking in it, s' '<= 1.1' "$(tail -n +3 "$scratch/visit" |
        jq -s 'map(.about.heaps.age_ns // 0) | max / 1e9')"
    stop_node
}

visit processes 'lab:crowd(100000)'
visit 'proc_lib processes' '[proc_lib:spawn(lab, idle, []) || _ <- lists:seq(1, 100000)]'

GCTOP_ERLANG_SWEEP_PERCENT=100 start_node under_gctop erl
ask 'measure:mostly_idle(100000), timer:sleep(1000)' >/dev/null
etop='cost 1 ask "measure:etop()"'
compare 'Erlang: later sweep of 100k processes, CPU ms, against etop' '<= 0.1' 5 \
    'per_sample 10 10 -d 0.2' "$etop"
ask 'measure:churn()' >/dev/null
compare 'Erlang: the same while processes come and go' '<= 0.1' 5 'per_sample 10 10 -d 0.2' "$etop"
stop_node
