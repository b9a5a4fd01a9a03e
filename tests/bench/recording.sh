# shellcheck shell=bash disable=SC2154
# What a day's recording takes, and how fast it opens.
#
# Size: a Ruby service with 16 threads and a JVM service with 50 are recorded side by side, once a
# second for a minute, and the bytes a sample are multiplied up. The hello and the first sample are
# shared among 60 samples here and among 256 in a long recording, so this errs on the high side.
#
# Opening: a real frame and its index are repeated until the file has 86,400 samples. The time and
# the peak memory are those of `gctop -b -n 1`, which reads every index first, and of `gctop report`.
samples=60
ruby_service=(ruby tests/workloads/ruby/trouble.rb healthy 16)
jvm_service=(java -Xmx256m -cp "$GCTOP_BUILD/tests/workloads/advice" Trouble healthy 50)

megabytes_a_day() {
    stat -c %s "$1" | awk -v samples="$samples" '{print $1 / samples * 86400 / 1e6}'
}

gctop record -o "$scratch/ruby" -n "$samples" -- "${ruby_service[@]}" >/dev/null &
gctop record -o "$scratch/jvm" -n "$samples" -- "${jvm_service[@]}" >/dev/null 2>&1
wait
figure 'A day of Ruby, recorded (MB)' '<= 50' "$(megabytes_a_day "$scratch/ruby")"
figure 'A day of the JVM, recorded (MB)' '<= 50' "$(megabytes_a_day "$scratch/jvm")"

# index_end N: where the Nth index of the short recording ends.
index_end() {
    local tag
    tag=$(grep -abo gcix "$scratch/short" | sed -n "$1s/:.*//p")
    echo $((tag + $(od -An -tu4 -j $((tag - 4)) -N4 "$scratch/short")))
}

gctop record -o "$scratch/short" -d 0.01 -n 520 -- "${ruby_service[@]}" >/dev/null
head -c "$(index_end 2)" "$scratch/short" | tee "$scratch/day" |
    tail -c +$(($(index_end 1) + 1)) >"$scratch/frame"
for ((left = 86400, lines = $(zstdcat "$scratch/frame" | wc -l); left > 0; left -= lines)); do
    cat "$scratch/frame"
done >>"$scratch/day"

read -r seconds kib < <(command time -f '%e %M' gctop -b -n 1 "$scratch/day" 2>&1 >/dev/null)
figure 'Opening a day (s)' '<= 2' "$seconds"
figure 'Opening a day (MiB)' '<= 64' "$((kib / 1024))"
read -r seconds kib < <(command time -f '%e %M' gctop report "$scratch/day" 2>&1 >/dev/null)
figure 'A report on a day (s)' - "$seconds"
figure 'A report on a day (MiB)' '<= 64' "$((kib / 1024))"
