%% What is kept of each process between sweeps, beside its pid. Sizes are in words. A million
%% processes must fit in a few dozen megabytes, so it is packed, and a field saturates.
%% Most processes of a large node have no mail, have not run lately and hold few binaries. They get
%% the short form. The long one's reductions are in two parts, which the JIT reads quickly.
-define(SHORT(Minors, Ran, Heap, Vheap), Minors:16, Ran:32, Heap:32, Vheap:16).
-define(LONG(Minors, RanHigh, RanLow, Heap, Vheap, Mailbox, Grown),
        ?LONG_MARK:16, Minors:16, RanHigh:32, RanLow:32, Heap:32, Vheap:32, Mailbox:32, Grown:32).
-define(LONG_MARK, 16#ffff).
-define(SHORT_BYTES, 12).
-define(LONG_BYTES, 28).

%% The same, unpacked. Also serves for the least and the most in a chunk.
-record(entry, {reductions = 0 :: integer(), mailbox = 0 :: integer(), grown = 0 :: integer(),
                heap = 0 :: integer(), vheap = 0 :: integer(), minors = 0 :: integer()}).

%% Processes that were read together. `grown' is reductions in the window, which is 0 at first.
-record(chunk, {key :: {integer(), integer()}, at_ns :: integer(), window_ns :: integer(),
                least :: #entry{}, most :: #entry{}, pids :: tuple(), records :: binary()}).
