# shellcheck shell=bash disable=SC2154 # run sets $scratch
# What it costs to read CPython from outside, and how exact that is.
#   - CPU: nine threads, four of which queue for one Lock, watched for ten seconds. py-spy records
#     the same program at 100 Hz without pausing it.
#   - Wait: the sampled sleep at one line, against the program's own clock around it.
lab=(/usr/bin/python3 tests/workloads/python/lab.py)
py_spy=$(scripts/toolchain py-spy 0.4)/bin/py-spy || exit

# start SCENE: as $program, which answers each line on descriptor 9.
start() {
    rm -f "$scratch"/{in,out} && mkfifo "$scratch/in" && exec 9<>"$scratch/in"
    "${lab[@]}" "$1" <&9 >"$scratch/out" &
    program=$!
    await grep -qs ready "$scratch/out"
}

# own FIELD: one of the program's own figures, as it is now.
own() {
    : >"$scratch/out" && echo >&9 && await grep -qsa figures "$scratch/out" &&
        grep -aoP "\"$1\": \K[0-9.]+" "$scratch/out"
}

# watch SECONDS: as a monitor would. It leaves the samples in $scratch, and prints the reader's CPU%.
watch() {
    local reader before_ms
    "$GCTOP_BUILD/libexec/gctop/attach-outside" --listen "$program" >/dev/null &
    reader=$!
    await test -S "$GCTOP_DIR/$program.sock" && before_ms=$(cpu_ms "$reader") &&
        gctop -b -n "$(($1 + 1))" --format json --pane waits "$program" >"$scratch/samples" &&
        awk -v a="$before_ms" -v b="$(cpu_ms "$reader")" -v s="$1" 'BEGIN {print (b - a) / s / 10}'
    kill "$reader" && wait "$reader"
}

py_spy_percent() {
    local TIMEFORMAT='%3U %3S'
    { time "$py_spy" record -p "$program" -d 10 -r 100 --nonblocking --idle -f raw \
        -o "$scratch/spy" &>/dev/null; } 2>&1 | awk '{print ($1 + $2) * 10}'
}

start lock || exit
compare 'python: the CPU of the reader and of py-spy, %' '<= 0.25' 3 'watch 10' py_spy_percent
before_ns=$(own waited_ns) began=$EPOCHREALTIME
figure "python: the reader's CPU, % of a core" '<= 2' "$(watch 10)"
own_share=$(awk -v a="$before_ns" -v b="$(own waited_ns)" -v s="$began" -v e="$EPOCHREALTIME" \
    'BEGIN {print (b - a) / (e - s)}')
figure "python: the error of a lock's sampled wait, %" '<= 10' "$(python3 -c 'import json, sys
rates = [sum(row.get("wait_ns_per_s") or 0 for row in json.loads(line)["waits"]
             if row["site"].startswith("Ledger.balance") and row["kind"] == "lock")
         for line in list(sys.stdin)[1:]]
print(abs(sum(rates) / len(rates) / float(sys.argv[1]) - 1) * 100)' "$own_share" <"$scratch/samples")"
kill "$program"
