# shellcheck shell=bash disable=SC2154
# How cost grows with the population: libgctop hosts of 1k to 1M heaps and as many locks, 1% of
# them active, and the picker and the exporter with 200 targets. The first row compares a command
# with itself, as a measure of this machine's noise.
export XDG_CONFIG_HOME=$scratch LC_ALL=C.UTF-8
population=$GCTOP_BUILD/tests/bench/population
on_terminal=$GCTOP_BUILD/tests/bench/on_terminal

spin() { /usr/bin/env bash -c 'TIMEFORMAT=%3U; time awk "BEGIN {for (i = 0; i < 4e6; i++) n += i}"' 2>&1; }
compare 'Control: CPU seconds of a loop, against itself' - 9 spin spin

# start COUNT PROCESSES [PERCENT]: sets $host.
start() {
    "$population" "$@" >"$scratch/ready.$1" &
    host=$!
    await awk -v n="$2" 'END {exit NR < n}' "$scratch/ready.$1"
}

# The CPU ms that the screen takes for one sample of a host, and that the host takes to give it.
monitor_ms() { "$on_terminal" 3 worker '' gctop "$1" | sed -n 2p; }
agent_ms() {
    local comm
    comm=$(grep -lx gctop /proc/"$1"/task/*/comm)
    # The first poll reads every row, so the count starts after the second.
    gctop -b -n 12 -d 0.5 --limit 50 --format json "$1" |
        while read -r _; do cut -d' ' -f1 "${comm%comm}schedstat"; done |
        awk 'NR == 2 {first = $1} END {print ($1 - first) / (NR - 2) / 1e6}'
}

start 1000 1 1
small=$host
figure 'libgctop: CPU ms a poll, 1000 heaps and locks' - "$(agent_ms "$small")"
for count in 10000 100000 1000000; do
    start "$count" 1 1
    figure "libgctop: CPU ms a poll, $count heaps and locks" '<= 20'  "$(agent_ms "$host")"
    compare "Screen: CPU ms a second at $count, against 1000" '<= 1.25' 3 "monitor_ms $host" "monitor_ms $small"
    [ "$count" -lt 1000000 ] || figure 'libgctop: peak MiB, 1000000 heaps and locks, watched' '<= 300'  "$(memory_mib "$host" VmHWM)"
    kill "$host"
done
kill "$small"

start 100 200
picker=$("$on_terminal" 4 population '' gctop)
figure 'Picker: CPU ms a second, 200 targets' - "$(sed -n 2p <<<"$picker")"
figure 'Picker: MiB, 200 targets' - "$(sed -n 4p <<<"$picker")"

gctop export --listen 127.0.0.1:0 2>"$scratch/exporter" &
exporter=$!
await grep -q serving "$scratch/exporter"
url=$(grep -o 'http://[^ ]*' "$scratch/exporter")
has_all() { [ "$(curl -s --noproxy '*' "$url" | grep -c '^gctop_up{')" -ge 200 ]; }
await has_all
before=$(cpu_ms "$exporter")
sleep 4
figure 'Exporter: CPU ms a second, 200 targets' - "$(awk "BEGIN {print ($(cpu_ms "$exporter") - $before) / 4}")"
figure 'Exporter: ms a scrape, 200 targets' - \
    "$(curl -s --noproxy '*' -o /dev/null -w '%{time_total}' "$url" | awk '{print $1 * 1000}')"
figure 'Exporter: MiB, 200 targets' - "$(memory_mib "$exporter" VmHWM)"
