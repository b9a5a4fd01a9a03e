# shellcheck shell=bash disable=SC2154
# The screen on the demo beside htop, both at 160x48 and one refresh a second. htop's cost goes by
# the number of processes and threads on the machine, so that number is printed too.
export XDG_CONFIG_HOME=$scratch HOME=$scratch LC_ALL=C.UTF-8
"$GCTOP_BUILD"/libexec/gctop/example >"$scratch/demo" &
demo=$!
await grep -q 'shop open' "$scratch/demo"

on_terminal=$GCTOP_BUILD/tests/bench/on_terminal
ours() { "$on_terminal" "$1" cart_cache "$2" gctop "${@:3}" "$demo" | tee -a "$scratch/ours.$1"; }
htops() { "$on_terminal" "$1" PID '' htop -d 10; }
median_of_line() { awk -v n="$1" 'NR % 5 == n % 5' "$scratch/ours.$2" | quartiles | cut -d' ' -f2; }

compare 'Screen: CPU ms a second, against htop' '<= 0.35' 5 "ours 8 '' | sed -n 2p" 'htops 8 | sed -n 2p'
figure 'Threads on the machine, for htop' - "$(cut -d/ -f2 /proc/loadavg | cut -d' ' -f1)"
figure 'Screen: bytes a second to the terminal' '<= 3000' "$(median_of_line 3 8)"
figure 'Screen: MiB with a fresh history' '<= 8' "$(median_of_line 4 8)"
compare 'Screen: ms to the first frame, against htop' '<= 1' 9 "ours 0 '' | sed -n 1p" 'htops 0 | sed -n 1p'

keys=$'2jjj>>R\r3T\r4cc\r[[[{ z?1'
full=$(ours 50 "$keys" -d 0.01)
figure 'Screen: MiB with a full history' '<= 32' "$(sed -n 4p <<<"$full")"
figure 'Screen: slowest key in ms, with a full history' '<= 20' "$(sed -n 5p <<<"$full")"
(sleep 1 && kill -STOP "$demo") &
figure 'Screen: slowest key in ms, the target stopped' '<= 20' "$(ours 3 $'2jjj>>R\r3\r4\r z?1' | sed -n 5p)"
