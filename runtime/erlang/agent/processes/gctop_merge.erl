%% Brings the records of the last sweep up to date, for a list of pids.
%%
%% It asks only for items that the VM reads directly. Others, such as `memory', are signals that
%% wake the process. The costly one, garbage_collection_info, is asked only of a process that has
%% run or got a message since the last sweep.
-module(gctop_merge).
-export([start/3, within/1, next/2, old_at_ns/1, take_spent/1, rest/1]).
-export_type([cursor/0, depth/0]).
-compile({inline, [is_unchanged/3]}).
-include("gctop_process_table.hrl").

%% What is asked of a process that is not active: nothing, its reductions, or its mailbox too. A
%% message makes a process run, unless it is suspended or starved.
-type depth() :: skip | reductions | mailbox.

%% What is left of the last sweep: the rest of its current chunk, and the keys of the later ones.
-record(cursor, {depth :: depth(), pids = [] :: [pid()], records = <<>> :: binary(),
                 at_ns :: integer(), key = none :: term(), keys = [] :: [term()],
                 spent = [] :: [term()]}).
-opaque cursor() :: #cursor{}.

%% Over these chunks. `AtNs' is when the last sweep began, or 0 if there was none.
-spec start([term()], integer(), depth()) -> cursor().
start(Keys, AtNs, Depth) ->
    #cursor{keys = Keys, at_ns = AtNs, depth = Depth}.

%% The pids and the new records of one chunk, in which only the active processes are read.
-spec within(#chunk{}) -> {[pid()], binary()}.
within(#chunk{pids = Tuple, records = Records, at_ns = At}) ->
    Pids = tuple_to_list(Tuple),
    {Alive, Updated, _} =
        next(Pids, #cursor{depth = skip, pids = Pids, records = Records, at_ns = At}),
    {Alive, Updated}.

%% Those of the listed pids that are alive and not the agent's, and their records.
-spec next([pid()], cursor()) -> {[pid()], binary(), cursor()}.
next(Listed, Cursor) ->
    _ = erase(),
    merge(Listed, Cursor, [], <<>>).

-spec old_at_ns(cursor()) -> integer().
old_at_ns(#cursor{at_ns = At}) ->
    At.

%% The keys of the old chunks that it has passed since the last call.
-spec take_spent(cursor()) -> {[term()], cursor()}.
take_spent(#cursor{spent = Spent} = Cursor) ->
    {Spent, Cursor#cursor{spent = []}}.

-spec rest(cursor()) -> [term()].
rest(#cursor{key = Key, keys = Keys, spent = Spent}) ->
    [Key | Keys ++ Spent].

-spec merge([pid()], #cursor{}, [pid()], binary()) -> {[pid()], binary(), #cursor{}}.
merge(Listed, #cursor{pids = OldPids, records = Old, depth = Depth} = Cursor, Pids, Records) ->
    case {merge(Listed, OldPids, Old, Depth, Pids, Records), Cursor} of
        {{[], Left, LeftRecords, Read, Packed}, _} ->
            {lists:reverse(Read), Packed, Cursor#cursor{pids = Left, records = LeftRecords}};
        {{Rest, [], _, Read, Packed}, #cursor{keys = [Key | Keys], key = Last, spent = Spent}} ->
            [#chunk{pids = Next, records = NextRecords, at_ns = At}] =
                gctop_process_table:chunk(Key),
            merge(Rest, Cursor#cursor{pids = tuple_to_list(Next), records = NextRecords, at_ns = At,
                                      key = Key, keys = Keys, spent = [Last | Spent]},
                  Read, Packed);
        {{Rest, [], _, Read, Packed}, #cursor{keys = [], at_ns = At}} ->
            {All, AllPacked} = lists:foldl(fun(Pid, {P, R}) -> read_new(Pid, At > 0, P, R) end,
                                           {Read, Packed}, Rest),
            {lists:reverse(All), AllPacked, Cursor#cursor{pids = [], records = <<>>}}
    end.

%% erlang:processes/0 keeps the order of the VM's table, which is not that of the pids. So where
%% the two lists differ, either the old process has died or the listed one is new.
-spec merge([pid()], [pid()], binary(), depth(), [pid()], binary()) ->
          {[pid()], [pid()], binary(), [pid()], binary()}.
merge([Pid | _] = Listed, [Pid | _] = OldPids, Old, Depth, Pids, Records) ->
    case unchanged(Old, Listed, OldPids, Depth, 0, Pids) of
        {0, _, _, _} ->
            {Ran, Kind, Later} = take(Old),
            {WithPid, WithRecord} = read_again(Pid, Ran, Kind, Pids, Records),
            merge(tl(Listed), tl(OldPids), Later, Depth, WithPid, WithRecord);
        {Bytes, Rest, OldRest, MorePids} ->
            {Same, Later} = split_binary(Old, Bytes),
            merge(Rest, OldRest, Later, Depth, MorePids, <<Records/binary, Same/binary>>)
    end;
merge([Pid | Rest] = Listed, [OldPid | Others] = OldPids, Old, Depth, Pids, Records) ->
    case process_info(OldPid, status) of
        {status, Status} when Status =/= exiting ->
            {WithPid, WithRecord} = read_new(Pid, true, Pids, Records),
            merge(Rest, OldPids, Old, Depth, WithPid, WithRecord);
        _ ->
            merge(Listed, Others, element(3, take(Old)), Depth, Pids, Records)
    end;
merge(Listed, OldPids, Old, _, Pids, Records) ->
    {Listed, OldPids, Old, Pids, Records}.

%% The reductions and the kind in the first record, and the other records.
-spec take(binary()) -> {integer(), gctop_kinds:id(), binary()}.
take(<<?LONG(_, High, Low, _, _, _, _, Kind), Later/bits>>) -> {High bsl 32 + Low, Kind, Later};
take(<<?SHORT(_, Ran, _, _, Kind), Later/bits>>) -> {Ran, Kind, Later}.

%% Passes over the processes whose records still hold, and counts their bytes. One that ran in the
%% last window is not among them, since its growth has to be written anew.
-spec unchanged(binary(), [pid()], [pid()], depth(), integer(), [pid()]) ->
          {integer(), [pid()], [pid()], [pid()]}.
unchanged(<<?SHORT(Minors, Ran, _, _, _), Later/bits>>, [Pid | Rest] = Listed,
          [Pid | Others] = OldPids, Depth, Bytes, Pids) when Minors =/= ?LONG_MARK ->
    Holds = case Depth of
                skip -> true;
                reductions -> process_info(Pid, reductions) =:= {reductions, Ran};
                mailbox -> is_unchanged(Pid, Ran, 0)
            end,
    case Holds of
        true -> unchanged(Later, Rest, Others, Depth, Bytes + ?SHORT_BYTES, [Pid | Pids]);
        false -> {Bytes, Listed, OldPids, Pids}
    end;
unchanged(<<?LONG(_, High, Low, _, _, Mailbox, 0, _), Later/bits>>, [Pid | Rest] = Listed,
          [Pid | Others] = OldPids, Depth, Bytes, Pids) ->
    case is_unchanged(Pid, High bsl 32 + Low, Mailbox) of
        true -> unchanged(Later, Rest, Others, Depth, Bytes + ?LONG_BYTES, [Pid | Pids]);
        false -> {Bytes, Listed, OldPids, Pids}
    end;
unchanged(_, Listed, OldPids, _, Bytes, Pids) ->
    {Bytes, Listed, OldPids, Pids}.

-spec is_unchanged(pid(), integer(), integer()) -> boolean().
is_unchanged(Pid, Ran, Mailbox) ->
    case process_info(Pid, [reductions, message_queue_len]) of
        [{_, Ran}, {_, Mailbox}] -> true;
        _ -> false
    end.

%% In the first sweep nothing tells how much of a process's work is recent.
-spec read_new(pid(), boolean(), [pid()], binary()) -> {[pid()], binary()}.
read_new(Pid, IsRecent, Pids, Records) ->
    case process_info(Pid, [reductions, message_queue_len, garbage_collection_info, initial_call,
                            parent, group_leader]) of
        [{_, Ran}, {_, Mailbox}, {_, Sizes}, {_, Call}, {_, Parent}, {_, Leader}] ->
            case Call =:= {erlang, apply, 2} andalso gctop_process:is_own(Pid) of
                true ->
                    {Pids, Records};
                false ->
                    Entry = #entry{reductions = Ran, mailbox = Mailbox, active = IsRecent,
                                   grown = if IsRecent -> Ran; true -> 0 end,
                                   kind = gctop_kinds:of_new(Pid, Call, Parent, Leader)},
                    {[Pid | Pids], append(Records, Pid, Sizes, Entry)}
            end;
        undefined ->
            {Pids, Records}
    end.

-spec read_again(pid(), integer(), gctop_kinds:id(), [pid()], binary()) -> {[pid()], binary()}.
read_again(Pid, RanBefore, Kind, Pids, Records) ->
    case process_info(Pid, [reductions, message_queue_len, garbage_collection_info]) of
        [{_, Ran}, {_, Mailbox}, {_, Sizes}] ->
            Entry = #entry{reductions = Ran, mailbox = Mailbox, grown = max(0, Ran - RanBefore),
                           kind = Kind, active = true},
            {[Pid | Pids], append(Records, Pid, Sizes, Entry)};
        undefined ->
            {Pids, Records}
    end.

-spec append(binary(), pid(), [{atom(), integer()}], #entry{}) -> binary().
append(Records, Pid, Sizes, Entry) ->
    {Heap, Vheap, OldHeap} = sizes(Sizes, 0, 0, 0),
    gctop_process_table:append(Records, Entry#entry{heap = Heap, vheap = Vheap,
                                                    minors = minors(Pid, OldHeap)}).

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
        {_, Settings} -> proplists:get_value(minor_gcs, Settings);
        undefined -> 0
    end.
