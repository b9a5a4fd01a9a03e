%% What is kept of each process between sweeps, beside its pid. Sizes are in words. A million
%% processes must fit in a few dozen megabytes, so it is packed, and a field saturates.
%% Reductions are in two parts, because the JIT is quick only with 8, 16, 32 and 64 bits.
-define(RECORD(RanHigh, RanLow, Mailbox, Grown, Heap, Vheap, Minors),
        RanHigh:16, RanLow:32, Mailbox:32, Grown:32, Heap:32, Vheap:32, Minors:16).
-define(RECORD_BYTES, 24).

%% The same, unpacked. Also serves for the least and the most in a chunk.
-record(entry, {reductions = 0 :: integer(), mailbox = 0 :: integer(), grown = 0 :: integer(),
                heap = 0 :: integer(), vheap = 0 :: integer(), minors = 0 :: integer()}).

%% Processes that were read together. `grown' is reductions in the window, which is 0 at first.
-record(chunk, {key :: {integer(), integer()}, at_ns :: integer(), window_ns :: integer(),
                least :: #entry{}, most :: #entry{}, pids :: tuple(), records :: binary()}).
