# shellcheck shell=bash disable=SC2154 # run sets $scratch
# What the native agent and libgctop's own mutex cost, each beside the same program run bare.
#   - Uncontended: the best of 40 batches of lock and unlock, in a process with a second thread.
#   - Two threads: they share one mutex, with about 350 ns of arithmetic between locks. The counted
#     mutex and one of glibc's own take turns within the process, every few milliseconds.
#   - A million locks: the growth of the program, plus all of the server after it has ranked them.
#     A hundredth of them are taken between two polls.
#   - Short commands: the CPU time of a shell script that runs /bin/true 300 times.
#   - malloc: a loop of malloc and free, of 32 to 144 bytes. Instructions are those of a run of
#     2,000,000 rounds less those of a run of 1,000,000, and less the same for the bare program.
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

# script_ms [gctop run --]
script_ms() {
    local TIMEFORMAT='%3U %3S'
    { time "${one_core[@]}" "$@" sh -c "for i in \$(seq 300); do /bin/true; done"; } 2>&1 |
        awk '{print ($1 + $2) * 1000}'
}

# allocate ROUNDS bare|off|on [WRAPPER...]: runs the loop, and leaves its output in $scratch.
allocate() {
    local rounds=$1 mode=$2 run=(gctop run --) program monitor
    shift 2
    [ "$mode" != bare ] || run=()
    rm -f "$scratch"/{go,allocated,watched} && mkfifo "$scratch/go"
    "${run[@]}" "$@" "$workloads/speed" allocate "$rounds" <>"$scratch/go" >"$scratch/allocated" 2>&1 &
    program=$!
    await grep -qs waiting "$scratch/allocated" || return
    if [ "$mode" = on ]; then
        await test -S "$GCTOP_DIR/$program.sock" || return
        gctop -b --deep --pane allocations "$program" >"$scratch/watched" &
        monitor=$!
        await test -s "$scratch/watched" || return
    fi
    echo >"$scratch/go"
    wait "$program" ${monitor:+"$monitor"}
}

allocate_ns() {
    allocate 5000000 "$@" && grep -Ex '[0-9.]+' "$scratch/allocated"
}

allocate_instructions() {
    local rounds
    for rounds in 2000000 1000000; do
        allocate "$rounds" "$1" valgrind --tool=cachegrind --cache-sim=no \
            --cachegrind-out-file=/dev/null && grep -E 'I +refs' "$scratch/allocated"
    done | awk '{gsub(",", "", $NF); n[NR] = $NF} END {print (n[1] - n[2]) / 1000000}'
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
    "$@" "$workloads/locks" active "$count" < <(sleep 100) >"$scratch/held" &
    holder=$!
    await grep -qs ready "$scratch/held"
}

polled() {
    (($(wc -l <"$scratch/polls") >= $1))
}

for count in 1 1000; do
    compare "libgctop: uncontended lock and unlock among $count, ns" '<= 1.15' 11 \
        "speed_libgctop alone $count" "speed alone $count"
    compare "native: uncontended lock and unlock among $count, ns" '<= 1.2' 11 \
        "speed_preloaded alone $count" "speed alone $count"
done
paired 'libgctop: two threads with work between locks, rounds/µs' '>= 0.97' 11 speed_libgctop shared 300
paired 'native: two threads with work between locks, rounds/µs' '>= 0.97' 11 speed_preloaded shared 300
paired 'Control: the same, bare against bare' - 11 speed shared 300
duet 'native: a script of 300 short commands, ms of CPU' '<= 1.15' 21 \
    'script_ms gctop run --' script_ms

bare=$(allocate_instructions bare)
for mode in 'off 12' 'on 15'; do
    figure "native: more instructions for a malloc and free, sampling ${mode% *}" "<= ${mode#* }" \
        "$(awk -v a="$(allocate_instructions "${mode% *}")" -v b="$bare" 'BEGIN {print a - b}')"
done
compare 'native: a malloc and free with sampling on, ns of CPU' - 5 'allocate_ns on' 'allocate_ns bare'
compare 'heaptrack: a malloc and free, ns of CPU' - 3 \
    "allocate_ns bare heaptrack -o $scratch/heaptrack" 'allocate_ns bare'

hold_locks 1000000 || exit
bare_mib=$(memory_mib "$holder" RssAnon)
kill "$holder"
for count in 1000 100000 1000000; do
    hold_locks "$count" gctop run -- && await test -S "$GCTOP_DIR/$holder.sock" || exit
    server=$(server_of "$holder")
    gctop -b -n 14 --format json --group instance "$holder" >"$scratch/polls" &
    await polled 4 && before_ms=$(cpu_ms "$server") && await polled 12 || exit
    figure "native: the server's CPU for one poll of $count locks, ms" \
        "$( ((count == 1000000)) && echo '<= 20' || echo -)" \
        "$(awk -v a="$before_ms" -v b="$(cpu_ms "$server")" 'BEGIN {print (b - a) / 8}')"
    wait $!
    ((count == 1000000)) || kill "$holder"
done
figure 'native: memory for a million live locks, MiB' '<= 300' \
    "$(awk -v bare="$bare_mib" -v program="$(memory_mib "$holder" RssAnon)" \
        -v server="$(memory_mib "$server" VmHWM)" 'BEGIN {print program - bare + server}')"
kill "$holder"
