# shellcheck shell=bash disable=SC2154,SC2317
# The work that a saturated program does for each millisecond of its CPU time, with a monitor that
# polls once a second and without. The two sides run at the same time, so that the machine's drift
# cancels. Each has half the machine, so a cost that is fixed per second counts twice.
#
# Where a monitor can come and go, there are two lasting copies of the program, and in each round
# they swap sides, which cancels the luck of their compilers and addresses. Where the agent comes
# with `gctop run`, each round starts two new ones.
built=$GCTOP_BUILD/tests/workloads

# start_copies COMMAND...: the program answers each line of input. Sets $pids.
start_copies() {
    local copy
    for copy in 0 1; do
        rm -f "$scratch"/{in,out} && mkfifo "$scratch"/{in,out}
        "$@" <"$scratch/in" >"$scratch/out" &
        pids[copy]=$!
        exec {input}>"$scratch/in" {output}<"$scratch/out"
        inputs[copy]=$input outputs[copy]=$output
        read -r _ <&"$output"
    done
}

stop_copies() {
    kill -KILL "${pids[@]}"
    wait "${pids[@]}"
    return 0
} 2>/dev/null

# ask COPY LINE
ask() {
    local answer
    echo "$2" >&"${inputs[$1]}"
    read -r answer <&"${outputs[$1]}" && echo "$answer"
}

# per_cpu_ms PID COMMAND...: the command prints how much work the process did meanwhile.
per_cpu_ms() {
    local before work
    before=$(cpu_ms "$1") && work=$("${@:2}") &&
        awk -v n="$work" -v a="$before" -v b="$(cpu_ms "$1")" 'BEGIN {print n / (b - a)}'
}

# watched_turn WORK COPY OPTION...: the rates of that copy and of the other. The control has no option.
watched_turn() {
    local work=$1 copy=$2 other=$((1 - $2)) monitor status
    if (($# > 2)); then
        : >"$scratch/samples"
        gctop -b --format json "${@:3}" "${pids[copy]}" >"$scratch/samples" &
        monitor=$!
        # Deep probes sample more densely for their first two seconds.
        await awk 'END {exit NR < 3}' "$scratch/samples" || return
    fi
    at_once "per_cpu_ms ${pids[copy]} $work $copy" "per_cpu_ms ${pids[other]} $work $other"
    status=$?
    [ -z "$monitor" ] || { kill "$monitor" && wait "$monitor"; }
    return $status
}

# swapping WORK OPTION...: the geometric means of the two copies' rates, watched and not.
swapping() {
    local first second
    first=$(watched_turn "$1" 0 "${@:2}") && second=$(watched_turn "$1" 1 "${@:2}") &&
        awk '{print sqrt($1 * $3), sqrt($2 * $4)}' <<<"$first $second"
}

# gain COMMAND...: by how much the number that the command prints rises in two seconds.
gain() {
    local before
    before=$("$@") && sleep 2 && echo $(($("$@") - before))
}

round_trips() { ask "$1" 'measure:messages(2000)' | tr -dc 0-9; }
ERL_FLAGS='+S 1' start_copies "${one_core[@]}" gctop run --agent erlang -- \
    erl -noshell -pa "$built/erlang" -s lab main
paired 'Control: Erlang round trips, neither side watched' - 5 swapping round_trips
paired 'Erlang: round trips among 50 pairs, on one scheduler' '>= 0.97' 5 swapping round_trips -d 1
paired 'Erlang: the same with --deep' '>= 0.95' 5 swapping round_trips --deep
stop_copies

# The heap is fixed and touched in advance, so that the JVM's growth is the agent's.
transactions() { ask "$1" 2000; }
start_copies java -Xms256m -Xmx256m -XX:+AlwaysPreTouch -XX:+UseG1GC \
    -cp "$built/jvm:/usr/share/java/h2.jar" Bank
at_once 'ask 0 25000' 'ask 1 25000' >/dev/null
before=$(memory_mib "${pids[0]}" VmRSS)
swapping transactions -d 1 >/dev/null
paired 'JVM: H2 transactions from four clients' '>= 0.98' 9 swapping transactions -d 1
figure 'JVM: its growth from being watched, MB' '<= 15' \
    "$(memory_mib "${pids[0]}" VmRSS | awk -v before="$before" '{print ($1 - before) * 1.048576}')"
stop_copies

ruby_rounds() { gain ask "$1" ''; }
for ruby in ruby "${XDG_CACHE_HOME:-$HOME/.cache}"/gctop/toolchains/ruby-{3.4,4.0}/bin/ruby; do
    command -v "$ruby" >/dev/null || continue
    start_copies "${one_core[@]}" gctop run -- "$ruby" tests/workloads/ruby/churn.rb
    paired "Ruby $("$ruby" -e 'print RUBY_VERSION'): strings built, with --deep" '>= 0.98' 5 \
        swapping ruby_rounds --deep
    stop_copies
done

allocated_mib() { ask "$1" 'churn 5000' >/dev/null && echo 5000; }
start_copies "${one_core[@]}" "$built/go/lab"
paired 'Go: MiB allocated' '>= 0.99' 7 swapping allocated_mib -d 1
stop_copies

python_rounds_so_far() { ask "$1" '' | grep -oP '"rounds": \K[0-9]+'; }
python_rounds() { gain python_rounds_so_far "$1"; }
start_copies "${one_core[@]}" /usr/bin/python3 tests/workloads/python/lab.py alone
paired 'CPython: rounds of arithmetic' '>= 0.99' 5 swapping python_rounds -d 1
stop_copies

c_rounds_so_far() { ask "$1" '' | cut -d' ' -f4; }
c_rounds() { gain c_rounds_so_far "$1"; }
start_copies "${one_core[@]}" "$built/outside/waits-O2" work 2
paired 'C, from outside: rounds of two busy threads' '>= 0.99' 5 swapping c_rounds -d 1
stop_copies

# serving SIDE LOAD COMMAND...: starts a server, and watches it if the side is `watched`. The
# function LOAD finds the server by its log, and prints the number of requests that it made.
serving() {
    local side=$1 load=$2 server
    : >"$scratch/$side.log"
    "${@:3}" &>"$scratch/$side.log" &
    server=$!
    await "${load}_is_up" "$side" || return
    if [ "$side" = watched ]; then
        await test -S "$GCTOP_DIR/$server.sock" || return
        gctop -b -o /dev/null "$server" &>/dev/null &
    fi
    touch "$scratch/$side.$round.$load"
    await test -e "$scratch/bare.$round.$load" -a -e "$scratch/watched.$round.$load" &&
        per_cpu_ms "$server" "$load" "$side"
    kill -KILL "$server"
    wait
} 2>/dev/null

cache_is_up() { test -S "$scratch/$1.$round.cache.sock"; }
cache() { "$built/native/cache_load" "$scratch/$1.$round.cache.sock" 2500; }
memcached_rate() {
    serving "$1" cache "${@:2}" memcached -s "$scratch/$1.$round.cache.sock" -t 4 -u root
}
duet 'memcached under gctop run: requests, nine gets to a set' '>= 0.95' 15 \
    'memcached_rate watched gctop run --' 'memcached_rate bare'

web_is_up() { grep -q Listening "$scratch/$1.log"; }
web() {
    wrk -t1 -c8 -d4s "$(sed -n 's/.*Listening on //p' "$scratch/$1.log")" | awk '/requests in/ {print $1}'
}
puma_rate() {
    serving "$1" web "${one_core[@]}" "${@:2}" \
        puma -C - -t 5:5 -e production -b tcp://127.0.0.1:0 tests/workloads/ruby/config.ru
}
duet 'Puma under gctop run: requests' '>= 0.98' 9 'puma_rate watched gctop run --' 'puma_rate bare'
