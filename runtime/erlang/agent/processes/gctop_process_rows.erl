%% Reads the rows of the processes that are shown, and keeps them for as long as they hold.
-module(gctop_process_rows).
-export([create/0, prune/0, read/1, is_fresh/2, row/2]).

-define(UNUSED_NS, 10000000000).
%% Reading a process walks its mailbox. It then rests for this many times what that can cost.
-define(REST_FACTOR, 100).
-define(NS_PER_MESSAGE, 50).

-record(seen, {pid :: pid(), at_ns :: integer(), next_ns :: integer(), work = 0 :: integer(),
               row :: gctop_rank:row()}).

-spec create() -> ok.
create() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {keypos, #seen.pid}]),
    ok.

-spec prune() -> ok.
prune() ->
    Limit = gctop_units:now_ns() - ?UNUSED_NS,
    _ = ets:select_delete(?MODULE,
                          [{{seen, '_', '_', '$1', '_', '_'}, [{'<', '$1', Limit}], [true]}]),
    ok.

%% In a reader, since it can block.
-spec read(pid()) -> boolean().
read(Pid) ->
    Now = gctop_units:now_ns(),
    Info = process_info(Pid, [reductions, message_queue_len, status]),
    Work = [gctop_wakeups:own_work(Pid, Ran) || [{_, Ran} | _] <- [Info]],
    case {ets:lookup(?MODULE, Pid), Info} of
        {_, undefined} ->
            ets:insert(?MODULE, #seen{pid = Pid, at_ns = Now, next_ns = Now, row = #{}});
        {[#seen{work = Done, row = #{'beam.mailbox' := Mailbox} = Row} = Seen],
         [{_, Ran}, {_, Mailbox}, {_, Status}]} when Work =:= [Done] ->
            %% It has not run, so nothing has changed, and it need not be woken.
            Same = Row#{'beam.status' := atom_to_binary(Status), 'beam.reductions' := Ran},
            ets:insert(?MODULE, Seen#seen{at_ns = Now, next_ns = Now, row = with_names(Pid, Same)});
        {[#seen{next_ns = Next}], _} when Next > Now ->
            false;
        {Seen, [_, {_, Mailbox}, {_, Status}]} ->
            gctop_wakeups:credit_ns(rows) > 0 andalso
                wake(Pid, [Row || #seen{row = Row} <- Seen], Status, Mailbox * ?NS_PER_MESSAGE)
    end.

%% The status was taken beforehand: a process that answers a signal is always running.
-spec wake(pid(), [gctop_rank:row()], atom(), integer()) -> boolean().
wake(Pid, Earlier, Status, WalkNs) ->
    gctop_names:refresh(Pid),
    Items =
        [memory, current_function, message_queue_len, garbage_collection, garbage_collection_info],
    case {gctop_wakeups:read(Pid, Items, WalkNs), process_info(Pid, reductions)} of
        {[{_, Memory}, {_, Function}, {_, Mailbox}, {_, Settings}, {_, Sizes}], {_, Ran}} ->
            Row = maps:merge(origin(Pid, Earlier), sizes(maps:from_list(Settings ++ Sizes))),
            Whole = Row#{id => gctop_text:term(Pid), 'beam.memory_bytes' => Memory,
                         'beam.mailbox' => Mailbox, 'beam.status' => atom_to_binary(Status),
                         'beam.function' => gctop_text:call(Function), 'beam.reductions' => Ran},
            Now = gctop_units:now_ns(),
            ets:insert(?MODULE, #seen{pid = Pid, at_ns = Now, next_ns = Now + WalkNs * ?REST_FACTOR,
                                      work = gctop_wakeups:own_work(Pid, Ran),
                                      row = with_names(Pid, Whole)});
        _ ->
            false
    end.

-spec origin(pid(), [gctop_rank:row()]) -> gctop_rank:row().
origin(_, [#{'beam.initial_call' := Call, 'beam.parent' := Parent} = Row])
  when is_binary(Call), is_binary(Parent) ->
    Row;
origin(Pid, _) ->
    _ = [gctop_names:ensure(rows, Parent)
         || {_, Parent} <- [process_info(Pid, parent)], gctop_names:role(Parent) =:= unread],
    Known = fun(Name) when Name =:= unread; Name =:= <<"(none)">> -> undefined;
               (Name) -> Name
            end,
    [Call, Role, Application] = lists:map(Known, tuple_to_list(gctop_kinds:describe(Pid))),
    #{'beam.initial_call' => Call, 'beam.parent' => Role, 'beam.application' => Application}.

%% A process can be registered without running.
-spec with_names(pid(), gctop_rank:row()) -> gctop_rank:row().
with_names(Pid, #{'beam.initial_call' := Call} = Row) ->
    {Name, Others} = case gctop_names:aliases(Pid) of
                         [] -> {Call, undefined};
                         [Only] -> {Only, undefined};
                         [Best | Rest] -> {Best, gctop_text:join(lists:sublist(Rest, 8))}
                     end,
    Row#{name => Name, 'beam.aliases' => Others}.

-spec sizes(map()) -> gctop_rank:row().
sizes(#{heap_block_size := Young, old_heap_block_size := Old, mbuf_size := Fragments,
        heap_size := YoungUsed, old_heap_size := OldUsed, recent_size := Survived,
        stack_size := Stack, bin_vheap_size := Vheap, bin_old_vheap_size := OldVheap,
        minor_gcs := Minors, min_heap_size := Least, max_heap_size := #{size := Most}}) ->
    Bytes = fun gctop_units:bytes/1,
    #{heap_bytes => Bytes(Young + Old + Fragments),
      used_bytes => Bytes(YoungUsed + OldUsed + Fragments + Stack),
      live_bytes => if Survived + OldUsed > 0 -> Bytes(Survived + OldUsed); true -> undefined end,
      limit_bytes => if Most > 0 -> Bytes(Most); true -> undefined end,
      'beam.young_bytes' => Bytes(Young), 'beam.stack_bytes' => Bytes(Stack),
      'beam.vheap_bytes' => Bytes(Vheap + OldVheap), 'beam.minor_gcs' => Minors,
      'beam.min_heap_size' => Least}.

-spec is_fresh(pid(), integer()) -> boolean().
is_fresh(Pid, AskedNs) ->
    ets:member(?MODULE, Pid) andalso
        try
            ets:lookup_element(?MODULE, Pid, #seen.at_ns) >= AskedNs
        catch
            error:badarg -> false
        end.

%% With an age, unless it was read since `AskedNs'.
-spec row(pid(), integer()) -> gctop_rank:row() | gone | unread.
row(Pid, AskedNs) ->
    case ets:lookup(?MODULE, Pid) of
        [#seen{row = Row}] when Row =:= #{} -> gone;
        [#seen{at_ns = At, row = Row}] when At < AskedNs ->
            Row#{age_ns => gctop_units:now_ns() - At};
        [#seen{row = Row}] -> Row;
        [] -> unread
    end.
