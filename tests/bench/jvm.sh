# shellcheck shell=bash disable=SC2154,SC2317
# One look at a JVM, beside `jstat -gccause`: each round has a fresh JVM, so gctop's figures include
# the attach. CPU time is that of the command and its children, and memory the peak of the largest.
# What the JVM itself spends on the attach has a row of its own.
#
# Throughput: four clients of H2 in one warm JVM, in turns with and without a monitor that polls
# every second. Two JVMs would differ by more than the monitor costs, through their compilers'
# luck. The control compares unwatched turns with each other. The heap is fixed and touched in
# advance, so that the JVM's growth is the agent's.
classes=$GCTOP_BUILD/tests/workloads/jvm

# serve ARGUMENT...: starts a JVM that reads descriptor 7 and writes to 8, as $jvm.
serve() {
    mkfifo "$scratch/in" "$scratch/out"
    java "$@" <"$scratch/in" >"$scratch/out" &
    jvm=$!
    exec 7>"$scratch/in" 8<"$scratch/out"
    rm "$scratch/in" "$scratch/out"
}

finish() {
    exec 7>&- 8<&-
    wait "$jvm"
}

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

turn() {
    echo "${1:-2000}" >&7
    read -r rate <&8 && echo "$rate"
}

watched_turn() {
    gctop -b --format json "$jvm" >"$scratch/samples" &
    local monitor=$!
    await test -s "$scratch/samples" && turn
    kill "$monitor"
    wait "$monitor"
    rm "$scratch/samples"
}

serve -Xms256m -Xmx256m -XX:+AlwaysPreTouch -XX:+UseG1GC -cp "$classes:/usr/share/java/h2.jar" Bank
for _ in 1 2 3 4 5 6; do turn 3000 >/dev/null; done
before=$(memory_mib "$jvm" VmRSS)
watched_turn >/dev/null
compare "JVM: H2 transactions a second, watched against not" '>= 0.98' 15 watched_turn turn
figure "JVM: growth of that JVM from being watched, MB" '<= 15' \
    "$(memory_mib "$jvm" VmRSS | awk -v before="$before" '{print ($1 - before) * 1.048576}')"
compare "JVM: control, H2 not watched against not" - 7 turn turn
finish

# The rest have Lab carry out words, and print its answer to the last.
start_lab() {
    serve "$@" -cp "$classes" Lab
    read -r _ <&8
}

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
