%% What is kept of each process between sweeps, beside its pid. Sizes are in words. A million
%% processes must fit in a few dozen megabytes, so it is packed, and a field saturates.
%% A small process that has not been seen to run gets the short form. All others are "active", and
%% get the long one, whose reductions are in two parts because the JIT reads those quickly.
-define(SHORT(Minors, Ran, Heap, Vheap, Kind), Minors:8, Ran:32, Heap:16, Vheap:16, Kind:16).
-define(LONG(Minors, RanHigh, RanLow, Heap, Vheap, Mailbox, Grown, Kind),
        ?LONG_MARK:8, Minors:16, RanHigh:32, RanLow:32, Heap:32, Vheap:32, Mailbox:32, Grown:32,
        Kind:16).
-define(LONG_MARK, 16#ff).
-define(SHORT_BYTES, 11).
-define(LONG_BYTES, 29).

%% The same, unpacked. Also serves for the least and the most in a chunk.
-record(entry, {reductions = 0 :: integer(), mailbox = 0 :: integer(), grown = 0 :: integer(),
                heap = 0 :: integer(), vheap = 0 :: integer(), minors = 0 :: integer(),
                kind = 0 :: gctop_kinds:id(), active = false :: boolean()}).

%% Several processes, added up.
-record(sums, {members = 0 :: integer(), reductions = 0 :: integer(), grown = 0 :: integer(),
               mailbox = 0 :: integer(), heap = 0 :: integer(), vheap = 0 :: integer()}).

%% Processes that were read together. `grown' is reductions in the window, which is 0 at first.
-record(chunk, {key :: {integer(), integer()}, at_ns :: integer(), window_ns :: integer(),
                least :: #entry{}, most :: #entry{}, kinds :: #{gctop_kinds:id() => #sums{}},
                %% The active ones, and the sum of their reductions.
                active :: {[pid()], integer()},
                pids :: tuple(), records :: binary()}).
