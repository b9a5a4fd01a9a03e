# shellcheck shell=bash disable=SC2154
# What the Ruby agent costs its host.
#
# Allocation: valgrind counts the instructions of a loop that does nothing but allocate, at two
# lengths. The difference leaves out Ruby's start and the agent's loading. Without RubyGems the heap
# is at its smallest and collections at their most frequent. It runs on the system's Ruby and on
# each that `make test-matrix` has installed.
#
# Puma: requests a second under wrk on loopback, from one process with five threads. The watched one
# has a monitor that polls once a second. Both servers stay up and take turns.
#
# The other rows are CPU time: of an idle Ruby, of a loop under deep probes, and of the view from
# outside on twenty-five threads. Valgrind cannot count the deep probes, which pace themselves by time.

workloads=tests/workloads/ruby

# loop_instructions RUBY [OPTION]: for each object.
loop_instructions() {
    local short long
    export RUBYLIB=$GCTOP_BUILD/lib/gctop/ruby
    short=$(instructions "$@" --disable-gems $workloads/allocate.rb 50000) &&
        long=$(instructions "$@" --disable-gems $workloads/allocate.rb 550000) &&
        awk -v a="$short" -v b="$long" 'BEGIN {if (b <= a) exit 1; print (b - a) / 500000}'
}

for ruby in ruby "${XDG_CACHE_HOME:-$HOME/.cache}"/gctop/toolchains/ruby-*/bin/ruby; do
    command -v "$ruby" >/dev/null || continue
    ROUNDS=1 compare "Ruby $("$ruby" -e 'print RUBY_VERSION'): instructions an allocation" '<= 1.005' 1 \
        "loop_instructions '$ruby' -rgctop" "loop_instructions '$ruby'" || exit
done

# requests_per_s LOG: of the Puma that writes that log.
requests_per_s() {
    wrk -t1 -c8 -d2s "$(sed -n 's/.*Listening on //p' "$1")" | awk '/^Requests/ {print $2}'
}

puma=(puma -C - -t 5:5 -e production -b tcp://127.0.0.1:0 "$workloads/config.ru")
"${puma[@]}" >"$scratch/bare" 2>&1 &
gctop run -- "${puma[@]}" >"$scratch/watched" 2>&1 &
watched=$!
await grep -q Listening "$scratch/bare" && await grep -q Listening "$scratch/watched" || exit
gctop -b -o /dev/null $watched &
requests_per_s "$scratch/bare" >/dev/null
requests_per_s "$scratch/watched" >/dev/null
compare 'Puma, watched: requests a second' '>= 0.98' 15 \
    "requests_per_s '$scratch/watched'" "requests_per_s '$scratch/bare'"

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

# loop_cpu_s RUBY [COMMAND...]: of the process itself, the agent's thread included.
loop_cpu_s() {
    "${@:2}" "$1" $workloads/churn.rb 300000
}

for ruby in ruby "${XDG_CACHE_HOME:-$HOME/.cache}"/gctop/toolchains/ruby-{3.4,4.0}/bin/ruby; do
    command -v "$ruby" >/dev/null || continue
    compare "Ruby $("$ruby" -e 'print RUBY_VERSION'), deep: CPU of a loop of strings (s)" '<= 1.02' 9 \
        "loop_cpu_s '$ruby' gctop -b --deep -o /dev/null --" "loop_cpu_s '$ruby'" || exit
done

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
