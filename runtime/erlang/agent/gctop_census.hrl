%% What is kept of each process between sweeps, beside its pid. Sizes are in words. A million
%% processes must fit in a few dozen megabytes, so it is packed, and a field saturates.
%% Reductions are in two parts, because the JIT is quick only with 8, 16, 32 and 64 bits.
%% Most processes of a large node have no mail and have not run lately, and get the short form.
-define(SHORT(RanHigh, RanLow, Heap, Vheap, Minors),
        RanHigh:16, RanLow:32, Heap:32, Vheap:32, Minors:16).
-define(LONG(RanHigh, RanLow, Heap, Vheap, Minors, Mailbox, Grown),
        ?SHORT(?LONG_MARK, RanLow, Heap, Vheap, Minors), RanHigh:32, Mailbox:32, Grown:32).
-define(LONG_MARK, 16#ffff).
-define(SHORT_BYTES, 16).
-define(LONG_BYTES, 28).

%% The same, unpacked. Also serves for the least and the most in a chunk.
-record(entry, {reductions = 0 :: integer(), mailbox = 0 :: integer(), grown = 0 :: integer(),
                heap = 0 :: integer(), vheap = 0 :: integer(), minors = 0 :: integer()}).

%% Processes that were read together. `grown' is reductions in the window, which is 0 at first.
-record(chunk, {key :: {integer(), integer()}, at_ns :: integer(), window_ns :: integer(),
                least :: #entry{}, most :: #entry{}, pids :: tuple(), records :: binary()}).
