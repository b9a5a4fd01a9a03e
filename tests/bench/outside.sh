# shellcheck shell=bash disable=SC2154
# The outside agent, on a C program and on a Go program, with a monitor that polls once a second.
#
# Its cost is its CPU time over five seconds, as a share of one core.
# Accuracy is the sampled time asleep on a lock against the program's own clock, over the same time.

waits=$GCTOP_BUILD/tests/workloads/outside/waits-O2
lab=$GCTOP_BUILD/tests/workloads/go/lab

# start PROGRAM...: sets $program. `ask` talks to it.
start() {
    rm -f "$scratch/in" "$scratch/out"
    mkfifo "$scratch/in" "$scratch/out"
    "$@" <"$scratch/in" >"$scratch/out" &
    program=$!
    exec 5>"$scratch/in" 6<"$scratch/out"
    read -r _ <&6
}

# ask LINE: prints the first line of the answer. The Go program follows a figure with "done".
ask() {
    local answer
    echo "$1" >&5
    read -r answer <&6
    [ "$1" != stats ] || read -r _ <&6
    echo "$answer"
}

# watch: sets $agent and $monitor.
watch() {
    "$GCTOP_BUILD/libexec/gctop/attach-outside" --listen "$program" >/dev/null 5>&- &
    agent=$!
    await test -S "$GCTOP_DIR/$program.sock"
    gctop -b -o /dev/null "$program" >/dev/null 5>&- &
    monitor=$!
    sleep 1.5
}

unwatch() {
    kill "$monitor" "$agent"
    wait "$monitor" "$agent"
    return 0
}

stop() {
    exec 5>&- 6<&-
    wait "$program"
}

agent_percent() {
    local before
    before=$(cpu_ms "$agent")
    sleep 5
    awk -v a="$before" -v b="$(cpu_ms "$agent")" 'BEGIN {print (b - a) / 50}'
}

sampled_ns() {
    echo '{"poll":{}}' | socat -t 0.2 - "UNIX-CONNECT:$GCTOP_DIR/$program.sock,shut-none" |
        jq -s '.[1].locks[0].wait_ns'
}

# error_percent OWN_NS: the command prints the program's own total.
error_percent() {
    local own sampled
    own=$(eval "$1") sampled=$(sampled_ns)
    sleep 8
    awk -v a="$own" -v b="$sampled" -v c="$(eval "$1")" -v d="$(sampled_ns)" \
        'BEGIN {e = 100 * ((d - b) / (c - a) - 1); print e < 0 ? -e : e}'
}

start "$waits" contend 5
watch
figure 'C, 10 threads: the agent, % of a core' '<= 2' "$(agent_percent)"
figure 'C: error in the time asleep on a lock, %' '<= 10' "$(error_percent "ask '' | cut -d' ' -f2")"
unwatch
stop

start "$waits" contend 995
watch
figure 'C, 1,000 threads: the agent, % of a core' '<= 5' "$(agent_percent)"
unwatch
stop

start "$lab"
ask 'contend 8' >/dev/null
watch
figure 'Go, 8 goroutines on a mutex: the agent, % of a core' '<= 2' "$(agent_percent)"
figure 'Go: error in the time asleep on a lock, %' '<= 10' \
    "$(error_percent 'ask stats | cut -d" " -f2 | jq .waited_ns')"
ask 'strand 100000' >/dev/null
sleep 8
figure 'Go, and 100,000 more: the agent, % of a core' '<= 2' "$(agent_percent)"
figure 'Go, and 100,000 more: the agent, MiB' - "$(memory_mib "$agent" VmRSS)"
unwatch
stop
