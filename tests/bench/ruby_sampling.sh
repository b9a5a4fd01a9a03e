# shellcheck shell=bash disable=SC2154
# What sampling a Ruby costs, in CPU time: while it is idle, and from outside on thirty threads.

workloads=tests/workloads/ruby

# cpu_ms_per_s PID COMMAND...: the CPU of that process while the command runs.
cpu_ms_per_s() {
    local before began
    before=$(cpu_ms "$1") began=$EPOCHREALTIME
    "${@:2}" >/dev/null
    awk -v a="$before" -v b="$(cpu_ms "$1")" -v s="$began" -v e="$EPOCHREALTIME" 'BEGIN {print (b - a) / (e - s)}'
}

gctop run -- ruby -e '8.times { Thread.new { Queue.new.pop } }; sleep' &
idle=$!
await gctop -b -n 2 -o /dev/null $idle 2>/dev/null || exit
figure 'An idle Ruby, watched (ms of CPU a second)' '<= 0.8' \
    "$(cpu_ms_per_s $idle gctop -b -n 11 $idle)"

# sampler_ms_per_s COMMAND...: starts a sampler, and measures it once it has settled.
sampler_ms_per_s() {
    "$@" >/dev/null 2>&1 &
    sleep 1
    cpu_ms_per_s "$(pgrep -P $! attach-outside || echo $!)" sleep 4
    kill $!
}

rbspy=$(scripts/toolchain rbspy 0.45)/bin/rbspy || exit
sleep 1000 | ruby $workloads/waiting.rb kinds >/dev/null &
busy=$!
compare 'From outside, beside rbspy at 100 Hz (ms of CPU a second)' '<= 0.5' 3 \
    "sampler_ms_per_s gctop -b --agent outside $busy" \
    "sampler_ms_per_s '$rbspy' record --silent --nonblocking -p $busy -f '$scratch/svg' --raw-file '$scratch/raw'"
