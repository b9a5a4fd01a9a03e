# shellcheck shell=bash disable=SC2154,SC2317
# What the JVM's samplers cost, and how near they come to what the workload knows of itself.
# shellcheck source=tests/bench/jvm.bash
. tests/bench/jvm.bash

start_lab() {
    serve "$@" -cp "$classes" Lab
    read -r _ <&8
}

# ask WORD...: has Lab carry out the words, and prints its answer to the last.
ask() {
    local word answer
    for word in "$@"; do
        echo "$word" >&7
        read -r answer <&8
    done
    echo "${answer##* }"
}

# watch OPTION...: starts a monitor, as $monitor, and waits for its first sample.
watch() {
    : >"$scratch/samples"
    gctop -b --format json "$@" "$jvm" >"$scratch/samples" &
    monitor=$!
    await test -s "$scratch/samples"
}

unwatch() {
    kill "$monitor"
    wait "$monitor"
}

# last_sum TABLE KEY SITE: of the rows of the last sample whose site has that text.
last_sum() {
    tail -n 1 "$scratch/samples" | python3 -c 'import json, sys
table, key, site = sys.argv[1:]
print(sum(row[key] for row in json.load(sys.stdin)[table] if site in (row["site"] or "")))' "$@"
}

ratio() {
    awk -v a="$1" -v b="$2" 'BEGIN {print a / b}'
}

# A heap that has not been touched yet, so that the agent's garbage counts as growth too.
start_lab -XX:+UseG1GC -Xmx256m
ask crowd rest rest rest rest >/dev/null
before=$(memory_mib "$jvm" VmRSS)
gctop -b -n 20 "$jvm" >/dev/null
figure "JVM: growth of one with 3,000 threads in 20 samples, MB" '<= 10' \
    "$(memory_mib "$jvm" VmRSS | awk -v before="$before" '{print ($1 - before) * 1.048576}')"
finish

start_lab
watch
waited=$(ask holds)
ask rest rest rest rest rest >/dev/null
unwatch
figure "JVM: wait charged to a holder, over what the waiters timed" '>= 0.85' \
    "$(ratio "$(last_sum holders caused_wait_ns timeHolds)" "$waited")"
finish

start_lab -XX:+UseG1GC -Xmx512m
watch --deep
ask rest rest rest rest >/dev/null
kept=$(ask 'memory objects')
ask gc rest rest rest rest rest rest rest rest >/dev/null
unwatch
figure "JVM: live bytes of a site, over what it kept" - \
    "$(ratio "$(last_sum allocations live_bytes remember)" "$kept")"
figure "JVM: allocated bytes of a site, over what it dropped" - \
    "$(ratio "$(last_sum allocations allocated_bytes render)" $((3 * kept)))"
finish

# busy_percent [OPTION...]: the JVM's CPU over five seconds, watched with those options or not at all.
busy_percent() {
    local before
    (($#)) && watch "$@"
    sleep 4
    before=$(cpu_ms "$jvm")
    sleep 5
    cpu_ms "$jvm" | awk -v before="$before" '{print ($1 - before) / 50}'
    (($# == 0)) || unwatch
    return 0
}

start_lab -XX:+UseSerialGC -Xms64m -Xmx64m -XX:+AlwaysPreTouch
ask 'memory serve' >/dev/null
busy_percent --deep >/dev/null
compare "JVM: CPU % at 100 MB/s, watched against not" - 3 'busy_percent -d 1' busy_percent
compare "JVM: CPU % at 100 MB/s, deep against watched" - 3 'busy_percent --deep' 'busy_percent -d 1'
finish
