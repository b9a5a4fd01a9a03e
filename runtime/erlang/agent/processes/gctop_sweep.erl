%% Reads every process into the process table, at a pace that keeps to its share of a core.
%%
%% It asks only for items that the VM reads directly. Others, such as `memory', are signals that
%% wake the process. The dear one, garbage_collection_info, is asked only of a process that has
%% run or got a message since the last sweep.
-module(gctop_sweep).
-behaviour(gctop_sampler).
-export([init/0, sample/1]).
-compile({inline, [is_unchanged/3]}).
-include("gctop_process_table.hrl").

-define(FIRST_PERCENT, 50).
-define(BURST_MS, 50).
%% A scheduler spins before it sleeps, so rests are few and long.
-define(MIN_REST_MS, 400).
-define(BUSIEST, 500).

-record(sweeper, {generation = 0 :: integer(), at_ns = 0 :: integer(),
                  budget = none :: none | {pos_integer(), gctop_budget:budget()}}).

%% What is left of the last sweep: the rest of its current chunk, and the keys of the later ones.
-record(old, {pids = [] :: [pid()], records = <<>> :: binary(), at_ns = 0 :: integer(),
              key = none :: term(), keys :: [term()], spent = [] :: [term()]}).

-record(pass, {key :: {integer(), integer()}, old :: #old{}, budget :: gctop_budget:budget(),
               listed :: integer(), count = 0 :: integer(), sums = #entry{} :: #entry{}}).

%% Each scheduler has allocators of its own, which keep what is freed. A sweep that wandered among
%% them would leave a census's worth of memory in each.
-spec init() -> {pos_integer(), [term()], #sweeper{}}.
init() ->
    {100, [{min_heap_size, 50000}, {fullsweep_after, 0}, {scheduler, 1}], #sweeper{}}.

-spec sample(#sweeper{}) -> {paced, #sweeper{}}.
sample(#sweeper{generation = Last} = Sweeper) ->
    Percent = case Last of
                  0 -> max(?FIRST_PERCENT, gctop_options:get(sweep_percent));
                  _ -> gctop_options:get(sweep_percent)
              end,
    Budget = case Sweeper#sweeper.budget of
                 {Percent, Kept} -> rest(Kept);
                 _ -> gctop_budget:new(Percent, ?BURST_MS)
             end,
    Started = gctop_units:now_ns(),
    {Lister, Listed} = gctop_pid_list:start(),
    Old = #old{keys = gctop_process_table:keys(), at_ns = Sweeper#sweeper.at_ns},
    Pass = sweep(Lister, #pass{key = {Last + 1, 0}, listed = Listed, old = Old,
                               budget = charge(Started, Listed * 200, Budget)}),
    #pass{old = #old{key = Key, keys = Keys, spent = Spent}, count = Count, sums = Sums} = Pass,
    gctop_process_table:delete([Key | Keys ++ Spent]),
    gctop_process_table:publish(#{at_ns => Started, count => Count, sums => Sums}),
    Swept = gctop_units:now_ns(),
    tend_tracing(),
    Left = charge(Swept, Count * 100 + 2000000, Pass#pass.budget),
    {paced, #sweeper{generation = Last + 1, at_ns = Started, budget = {Percent, Left}}}.

-spec tend_tracing() -> ok.
tend_tracing() ->
    gctop_collections:prune(),
    gctop_tracer:offer(fun() -> gctop_process_table:busiest(?BUSIEST) end).

-spec sweep(pid(), #pass{}) -> #pass{}.
sweep(Lister, #pass{key = {Generation, Index}, old = Old, count = Count} = Pass) ->
    Started = gctop_units:now_ns(),
    case gctop_pid_list:next(Lister) of
        [] ->
            Pass;
        Listed ->
            {Pids, Records, Rest} = merge(Listed, Old, [], <<>>),
            Window = case Generation of 1 -> 0; _ -> Started - Rest#old.at_ns end,
            Sums = gctop_process_table:insert({Generation, Index}, Started, Window, Pids, Records),
            gctop_process_table:delete(Rest#old.spent),
            Read = Count + length(Pids),
            _ = Generation =:= 1
                andalso gctop_process_table:publish(#{progress => {Read, Pass#pass.listed}}),
            Plausible = length(Listed) * 5000 + Sums#entry.mailbox * 50,
            Budget = rest(charge(Started, Plausible, Pass#pass.budget)),
            sweep(Lister, Pass#pass{key = {Generation, Index + 1}, old = Rest#old{spent = []},
                                    count = Read, budget = Budget,
                                    sums = gctop_process_table:add(Sums, Pass#pass.sums)})
    end.

%% Wall time stands in for CPU time, but not beyond what the work can cost: the rest was spent
%% waiting for a scheduler, or for a process in a long collection.
-spec charge(integer(), integer(), gctop_budget:budget()) -> gctop_budget:budget().
charge(StartedNs, PlausibleNs, Budget) ->
    gctop_budget:charge(min(gctop_units:now_ns() - StartedNs, PlausibleNs), Budget).

-spec rest(gctop_budget:budget()) -> gctop_budget:budget().
rest(Budget) ->
    Ms = gctop_budget:rest_ms(Budget),
    _ = Ms >= ?MIN_REST_MS andalso not gctop_state:get(finishing, false) andalso timer:sleep(Ms),
    Budget.

%% erlang:processes/0 keeps the order of the VM's table, which is not that of the pids. So where
%% the two lists differ, either the old process has died or the listed one is new.
-spec merge([pid()], #old{}, [pid()], binary()) -> {[pid()], binary(), #old{}}.
merge(Listed, #old{pids = OldPids, records = OldRecords} = Old, Pids, Records) ->
    case {merge(Listed, OldPids, OldRecords, Pids, Records), Old} of
        {{[], Left, LeftRecords, Read, Packed}, _} ->
            {lists:reverse(Read), Packed, Old#old{pids = Left, records = LeftRecords}};
        {{Rest, [], _, Read, Packed}, #old{keys = [Key | Keys]}} ->
            [#chunk{pids = Next, records = NextRecords, at_ns = At}] = gctop_process_table:chunk(Key),
            merge(Rest,
                  #old{pids = tuple_to_list(Next), records = NextRecords, at_ns = At, key = Key,
                       keys = Keys, spent = [Old#old.key | Old#old.spent]}, Read, Packed);
        {{Rest, [], _, Read, Packed}, #old{keys = []}} ->
            Before = case Old#old.at_ns of 0 -> none; _ -> 0 end,
            {All, AllPacked} = lists:foldl(fun(Pid, {P, R}) -> read(Pid, Before, P, R) end,
                                           {Read, Packed}, Rest),
            {lists:reverse(All), AllPacked, Old#old{pids = [], records = <<>>}}
    end.

-spec merge([pid()], [pid()], binary(), [pid()], binary()) ->
          {[pid()], [pid()], binary(), [pid()], binary()}.
merge([Pid | _] = Listed, [Pid | _] = OldPids, Old, Pids, Records) ->
    case idle(Listed, OldPids, Old, 0, Pids) of
        {0, _, _, _} ->
            {Ran, Later} = take(Old),
            {WithPid, WithRecord} = read(Pid, Ran, Pids, Records),
            merge(tl(Listed), tl(OldPids), Later, WithPid, WithRecord);
        {Bytes, Rest, OldRest, MorePids} ->
            {Same, Later} = split_binary(Old, Bytes),
            merge(Rest, OldRest, Later, MorePids, <<Records/binary, Same/binary>>)
    end;
merge([Pid | Rest] = Listed, [OldPid | Others] = OldPids, Old, Pids, Records) ->
    case process_info(OldPid, status) of
        {status, Status} when Status =/= exiting ->
            {WithPid, WithRecord} = read(Pid, 0, Pids, Records),
            merge(Rest, OldPids, Old, WithPid, WithRecord);
        _ ->
            merge(Listed, Others, element(2, take(Old)), Pids, Records)
    end;
merge(Listed, OldPids, Old, Pids, Records) ->
    {Listed, OldPids, Old, Pids, Records}.

%% The reductions in the first record, and the other records.
-spec take(binary()) -> {integer(), binary()}.
take(<<?LONG(_, High, Low, _, _, _, _), Later/bits>>) -> {High bsl 32 + Low, Later};
take(<<?SHORT(_, Ran, _, _), Later/bits>>) -> {Ran, Later}.

%% Passes over the processes whose records still hold, and counts their bytes. One that ran in the
%% last window is not among them, since its growth has to be written anew.
-spec idle([pid()], [pid()], binary(), integer(), [pid()]) ->
          {integer(), [pid()], [pid()], [pid()]}.
idle([Pid | Rest] = Listed, [Pid | Others] = OldPids, <<?SHORT(Minors, Ran, _, _), Later/bits>>,
     Bytes, Pids) when Minors =/= ?LONG_MARK ->
    case is_unchanged(Pid, Ran, 0) of
        true -> idle(Rest, Others, Later, Bytes + ?SHORT_BYTES, [Pid | Pids]);
        false -> {Bytes, Listed, OldPids, Pids}
    end;
idle([Pid | Rest] = Listed, [Pid | Others] = OldPids,
     <<?LONG(_, High, Low, _, _, Mailbox, 0), Later/bits>>, Bytes, Pids) ->
    case is_unchanged(Pid, High bsl 32 + Low, Mailbox) of
        true -> idle(Rest, Others, Later, Bytes + ?LONG_BYTES, [Pid | Pids]);
        false -> {Bytes, Listed, OldPids, Pids}
    end;
idle(Listed, OldPids, _, Bytes, Pids) ->
    {Bytes, Listed, OldPids, Pids}.

-spec is_unchanged(pid(), integer(), integer()) -> boolean().
is_unchanged(Pid, Ran, Mailbox) ->
    case process_info(Pid, [reductions, message_queue_len]) of
        [{_, Ran}, {_, Mailbox}] -> true;
        _ -> false
    end.

%% `none' in the first sweep, where nothing tells how much of the total is recent.
-spec read(pid(), integer() | none, [pid()], binary()) -> {[pid()], binary()}.
read(Pid, RanBefore, Pids, Records) ->
    case not gctop_process:is_own(Pid)
        andalso process_info(Pid, [reductions, message_queue_len, garbage_collection_info]) of
        [{_, Ran}, {_, Mailbox}, {_, Info}] ->
            {Heap, Vheap, OldHeap} = sizes(Info, 0, 0, 0),
            Grown = case RanBefore of none -> 0; _ -> max(0, Ran - RanBefore) end,
            {[Pid | Pids], append(Records, minors(Pid, OldHeap), Ran, fit(Heap), fit(Vheap),
                                  fit(Mailbox), fit(Grown))};
        _ ->
            {Pids, Records}
    end.

-spec append(binary(), integer(), integer(), integer(), integer(), integer(), integer()) ->
          binary().
append(Records, Minors, Ran, Heap, Vheap, 0, 0)
  when Minors < ?LONG_MARK, Ran < 1 bsl 32, Vheap < 1 bsl 16 ->
    <<Records/binary, ?SHORT(Minors, Ran, Heap, Vheap)>>;
append(Records, Minors, Ran, Heap, Vheap, Mailbox, Grown) ->
    <<Records/binary, ?LONG(Minors, (Ran bsr 32), Ran, Heap, Vheap, Mailbox, Grown)>>.

-spec sizes([{atom(), integer()}], integer(), integer(), integer()) ->
          {integer(), integer(), integer()}.
sizes([{old_heap_block_size, N} | Info], Heap, Vheap, _) -> sizes(Info, Heap + N, Vheap, N);
sizes([{heap_block_size, N} | Info], Heap, Vheap, Old) -> sizes(Info, Heap + N, Vheap, Old);
sizes([{mbuf_size, N} | Info], Heap, Vheap, Old) -> sizes(Info, Heap + N, Vheap, Old);
sizes([{bin_vheap_size, N} | Info], Heap, Vheap, Old) -> sizes(Info, Heap, Vheap + N, Old);
sizes([{bin_old_vheap_size, N} | Info], Heap, Vheap, Old) -> sizes(Info, Heap, Vheap + N, Old);
sizes([_ | Info], Heap, Vheap, Old) -> sizes(Info, Heap, Vheap, Old);
sizes([], Heap, Vheap, Old) -> {Heap, Vheap, Old}.

%% A minor collection always leaves an old heap, and a major one never does.
-spec minors(pid(), integer()) -> integer().
minors(_, 0) ->
    0;
minors(Pid, _) ->
    case process_info(Pid, garbage_collection) of
        {_, Settings} -> min(proplists:get_value(minor_gcs, Settings), 16#ffff);
        undefined -> 0
    end.

-spec fit(integer()) -> integer().
fit(N) when N > 16#ffffffff -> 16#ffffffff;
fit(N) -> N.
