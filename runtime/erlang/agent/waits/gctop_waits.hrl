%% A stack, as text. `activity' is what a process does if it waits there.
-record(place, {id :: integer(), activity :: call | pool | sleep | io | idle | message,
                site :: binary(), stack :: [binary()]}).

%% One process at one moment. Only a process that is in a call has `monitored' read: the processes
%% that it monitors, among which is the one that it calls.
-record(look, {status :: atom(), reductions :: integer(), mailbox :: integer(),
               place = none :: none | #place{}, monitored = [] :: [term()]}).

%% A process that waits, standing for `weight' processes. `callee' is whom it calls, if that is
%% known. It is `certain' unless it was chosen among several monitored processes.
-record(waiter, {pid :: pid(), weight :: number(), place :: #place{},
                 callee = none :: none | term(), certain = false :: boolean(),
                 callee_is_busy = false :: boolean()}).
