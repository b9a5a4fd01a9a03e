# shellcheck shell=bash disable=SC2154,SC2034
# What the JVM's benchmarks share.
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
