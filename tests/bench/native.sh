# shellcheck shell=bash disable=SC2154 # run sets $scratch
# What the native agent and libgctop's own mutex cost, each beside the same program run bare.
#   - Uncontended: the best of 40 batches of lock and unlock, in a process with a second thread.
#   - Two threads: they share one mutex, with about 350 ns of arithmetic between locks.
#   - memcached: four worker threads and four pipelining clients, nine gets to a set, watched
#     once a second.
#   - A million locks: the growth of the program, plus all of the server after it has ranked them.
#   - Short commands: a shell script that runs /bin/true 300 times.
workloads=$GCTOP_BUILD/tests/workloads/native

speed() {
    "$workloads/speed" "$@"
}

speed_preloaded() {
    gctop run -- "$workloads/speed" "$@"
}

speed_libgctop() {
    "$workloads/speed-libgctop" "$@"
}

# memcached_rate [gctop run --]
memcached_rate() {
    local cache monitor
    rm -f "$scratch/cache"
    "$@" memcached -s "$scratch/cache" -t 4 -u root >/dev/null &
    cache=$!
    await test -S "$scratch/cache" || return
    if (($#)); then
        await test -S "$GCTOP_DIR/$cache.sock" || return
        gctop -b "$cache" >/dev/null &
        monitor=$!
    fi
    "$workloads/cache_load" "$scratch/cache" 2500
    kill -KILL "$cache"
    wait "$cache" ${monitor:+"$monitor"} 2>/dev/null
    return 0
}

# script_ms [gctop run --]
script_ms() {
    local began=$EPOCHREALTIME
    "$@" sh -c "for i in \$(seq 300); do /bin/true; done"
    awk -v a="$began" -v b="$EPOCHREALTIME" 'BEGIN {print (b - a) * 1000}'
}

# server_of PID: the process that listens on its socket.
server_of() {
    python3 -c 'import socket, struct, sys
s = socket.socket(socket.AF_UNIX)
s.connect(sys.argv[1])
print(struct.unpack("3i", s.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0])' \
        "$GCTOP_DIR/$1.sock"
}

# hold_locks COUNT [gctop run --]: starts a program with that many locks, as $holder.
hold_locks() {
    local count=$1
    shift
    rm -f "$scratch/held"
    "$@" "$workloads/locks" many "$count" < <(sleep 100) >"$scratch/held" &
    holder=$!
    await grep -qs ready "$scratch/held"
}

for count in 1 1000; do
    compare "libgctop: uncontended lock and unlock among $count, ns" '<= 1.15' 11 \
        "speed_libgctop alone $count" "speed alone $count"
    compare "native: uncontended lock and unlock among $count, ns" '<= 1.4' 11 \
        "speed_preloaded alone $count" "speed alone $count"
done
compare 'libgctop: two threads with work between locks, rounds/µs' '>= 0.97' 21 \
    'speed_libgctop shared 300' 'speed shared 300'
compare 'native: two threads with work between locks, rounds/µs' '>= 0.97' 21 \
    'speed_preloaded shared 300' 'speed shared 300'
compare 'native: memcached under load, requests/s' '>= 0.95' 15 \
    'memcached_rate gctop run --' memcached_rate
compare 'native: a script of 300 short commands, ms' - 7 'script_ms gctop run --' script_ms

hold_locks 1000000 || exit
bare_mib=$(memory_mib "$holder" RssAnon)
kill "$holder"
for count in 1000 100000 1000000; do
    hold_locks "$count" gctop run -- && await test -S "$GCTOP_DIR/$holder.sock" || exit
    server=$(server_of "$holder")
    gctop -b -n1 "$holder" >/dev/null
    before_ms=$(cpu_ms "$server")
    gctop -b -n4 --group instance "$holder" >/dev/null
    figure "native: the server's CPU for one poll of $count locks, ms" - \
        "$(awk -v a="$before_ms" -v b="$(cpu_ms "$server")" 'BEGIN {print (b - a) / 4}')"
    ((count == 1000000)) || kill "$holder"
done
figure 'native: memory for a million live locks, MiB' '<= 256' \
    "$(awk -v bare="$bare_mib" -v program="$(memory_mib "$holder" RssAnon)" \
        -v server="$(memory_mib "$server" VmHWM)" 'BEGIN {print program - bare + server}')"
kill "$holder"
