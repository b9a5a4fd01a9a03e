%% Reads the processes that are shown. Any item can block while a process is in a long collection,
%% and signals wait for a busy one, so readers do it side by side and a poll takes what is ready.
-module(gctop_process_rows).
-export([create/0, prune/0, read/3, is_fresh/2, row/2, detail/1]).

-define(READERS, 16).
-define(UNUSED_NS, 10000000000).
%% A process that is dear to read, as a long mailbox is, rests for this many times what it cost.
-define(REST_FACTOR, 50).
-define(NS_PER_MESSAGE, 100).
%% Before OTP 26.2 the initial call comes only with a copy of the whole dictionary, which is safe
%% only where the whole heap is small.
-define(MAX_DICTIONARY_WORDS, 262144).

-record(seen, {pid :: pid(), at_ns :: integer(), next_ns :: integer(), origin :: binary(),
               row :: gctop_rank:row()}).

-spec create() -> ok.
create() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {keypos, #seen.pid}]),
    ok.

%% Also frees the claims of readers that were killed with their connection.
-spec prune() -> ok.
prune() ->
    Limit = gctop_units:now_ns() - ?UNUSED_NS,
    _ = ets:select_delete(?MODULE,
                          [{'$1', [{'<', {element, #seen.next_ns, '$1'}, Limit}], [true]}]),
    ok.

%% Reads the rows of these processes, and the detail of those in `Detailed'.
-spec read([pid()], [pid()], non_neg_integer()) -> ok.
read(Pids, Detailed, WaitMs) ->
    Count = min(?READERS, (length(Pids) + 7) div 8),
    Hands = maps:values(maps:groups_from_list(fun({Index, _}) -> Index rem Count end,
                                              fun({_, Pid}) -> {row, Pid} end,
                                              lists:enumerate(Pids))),
    Readers = lists:flatmap(fun start_reader/1, [[{detail, Pid}] || Pid <- Detailed] ++ Hands),
    Deadline = erlang:monotonic_time(millisecond) + WaitMs,
    lists:foreach(fun(Reader) ->
                      receive {'DOWN', Reader, _, _, _} -> true
                      after max(0, Deadline - erlang:monotonic_time(millisecond)) ->
                          demonitor(Reader, [flush])
                      end
                  end, Readers).

-spec start_reader([{row | detail, pid()}]) -> [reference()].
start_reader(Jobs) ->
    try gctop_process:spawn(fun() -> lists:foreach(fun claim/1, Jobs) end,
                            [{priority, high}, {min_heap_size, 4000}]) of
        Reader -> [monitor(process, Reader)]
    catch
        error:system_limit -> []
    end.

%% One reader at a time for each process, so that they cannot pile up behind a stuck one.
-spec claim({row | detail, pid()}) -> true.
claim({Part, Pid} = Job) ->
    Now = gctop_units:now_ns(),
    ets:insert_new(?MODULE, {claim, Job, Now, Now}) andalso
        try
            case Part of
                row -> read_row(Pid, Now);
                detail -> read_detail(Pid, Now)
            end
        catch
            error:_ -> true  % One odd process must not cost the monitor its connection.
        after
            ets:delete(?MODULE, Job)
        end,
    true.

-spec read_row(pid(), integer()) -> true.
read_row(Pid, Now) ->
    case {ets:lookup(?MODULE, Pid), process_info(Pid, [reductions, message_queue_len, status])} of
        {_, undefined} ->
            ets:insert(?MODULE,
                       #seen{pid = Pid, at_ns = Now, next_ns = Now, origin = <<>>, row = #{}});
        {[#seen{row = #{'beam.reductions' := Ran, 'beam.mailbox' := Mailbox} = Row} = Seen],
         [{_, Ran}, {_, Mailbox}, {_, Status}]} ->
            %% It has not run, so nothing has changed, and it need not be woken.
            Same =
                Row#{'beam.status' := atom_to_binary(Status), name := name(Pid, Seen#seen.origin)},
            ets:insert(?MODULE, Seen#seen{at_ns = Now, next_ns = Now, row = Same});
        {[#seen{next_ns = Next}], _} when Next > Now ->
            true;
        {Earlier, [_, {_, Mailbox}, {_, Status}]} ->
            read_whole_row(Pid, Earlier, Status, Now + Mailbox * ?NS_PER_MESSAGE * ?REST_FACTOR)
    end.

%% The status was taken beforehand: a process that answers a signal is always running.
-spec read_whole_row(pid(), [#seen{}], atom(), integer()) -> true.
read_whole_row(Pid, Earlier, Status, NextNs) ->
    case process_info(Pid, [memory, current_function, message_queue_len, garbage_collection,
                            garbage_collection_info]) of
        [{_, Memory}, {_, Function}, {_, Mailbox}, {_, Settings}, {_, Sizes}] ->
            Info = maps:from_list(Settings ++ Sizes),
            Origin = origin(Pid, Info, [Known || #seen{origin = Known} <- Earlier]),
            Row = (sizes(Info))#{name => name(Pid, Origin), 'beam.memory_bytes' => Memory,
                                 'beam.mailbox' => Mailbox, 'beam.status' => atom_to_binary(Status),
                                 'beam.function' => gctop_text:call(Function),
                                 'beam.reductions' => item(Pid, reductions, undefined)},
            ets:insert(?MODULE, #seen{pid = Pid, at_ns = gctop_units:now_ns(), next_ns = NextNs,
                                      origin = Origin, row = Row});
        undefined ->
            true
    end.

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

%% The default also stands for an item that this version of OTP lacks.
-spec item(pid(), term(), term()) -> term().
item(Pid, Item, Default) ->
    try process_info(Pid, Item) of
        {Item, Value} -> Value;
        _ -> Default
    catch
        error:badarg -> Default
    end.

-spec name(pid(), binary()) -> binary().
name(Pid, Origin) ->
    case item(Pid, registered_name, []) of
        [] -> Origin;
        Name -> gctop_text:term(Name)
    end.

%% The label, else the real initial call. proc_lib keeps both in the dictionary.
-spec origin(pid(), map(), [binary()]) -> binary().
origin(Pid, Info, Known) ->
    case {item(Pid, {dictionary, '$process_label'}, unsupported), Known} of
        {unsupported, [Origin]} when Origin =/= <<>> -> Origin;
        {unsupported, _} -> origin_by_copy(Pid, Info);
        {undefined, _} -> initial_call(Pid, item(Pid, {dictionary, '$initial_call'}, undefined));
        {Label, _} -> gctop_text:term(Label)
    end.

-spec origin_by_copy(pid(), map()) -> binary().
origin_by_copy(Pid, #{heap_size := Young, old_heap_size := Old}) ->
    case {item(Pid, initial_call, undefined), Young + Old =< ?MAX_DICTIONARY_WORDS} of
        {{proc_lib, _, _}, true} ->
            case maps:from_list(item(Pid, dictionary, [])) of
                #{'$process_label' := Label} -> gctop_text:term(Label);
                Dictionary -> initial_call(Pid, maps:get('$initial_call', Dictionary, undefined))
            end;
        {{proc_lib, _, _}, false} ->
            Parent = item(Pid, parent, undefined),
            <<"child of ", (name_or_pid(Parent))/binary>>;
        _ ->
            initial_call(Pid, undefined)
    end.

-spec name_or_pid(term()) -> binary().
name_or_pid(Pid) when is_pid(Pid), node(Pid) =:= node() -> name(Pid, gctop_text:term(Pid));
name_or_pid(Other) -> gctop_text:term(Other).

%% A spawned fun begins in erlang:apply/2; the bottom of its stack says more.
-spec initial_call(pid(), term()) -> binary().
initial_call(Pid, undefined) ->
    case item(Pid, initial_call, undefined) of
        {erlang, apply, 2} = Call ->
            Stack = [{M, F, A} || {M, F, A, _} <- item(Pid, current_stacktrace, [])],
            gctop_text:call(lists:last([Call | Stack]));
        Call ->
            gctop_text:call(Call)
    end;
initial_call(_, {supervisor, Module, _}) ->
    <<(gctop_text:term(Module))/binary, " (supervisor)">>;
initial_call(_, Call) ->
    gctop_text:call(Call).

-spec is_fresh(pid(), integer()) -> boolean().
is_fresh(Pid, AskedNs) ->
    try ets:lookup_element(?MODULE, Pid, #seen.at_ns) >= AskedNs catch error:badarg -> false end.

%% With an age, unless it was read since `AskedNs'.
-spec row(pid(), integer()) -> gctop_rank:row() | gone | unread.
row(Pid, AskedNs) ->
    case ets:lookup(?MODULE, Pid) of
        [#seen{row = Row}] when Row =:= #{} -> gone;
        [#seen{at_ns = At, row = Row}] ->
            Row#{id => gctop_text:term(Pid),
                 age_ns => if At < AskedNs -> gctop_units:now_ns() - At; true -> undefined end};
        [] -> unread
    end.

-spec read_detail(pid(), integer()) -> true.
read_detail(Pid, Now) ->
    case process_info(Pid, [current_stacktrace, garbage_collection, message_queue_data, priority,
                            initial_call, parent]) of
        [{_, Stack}, {_, Settings}, {_, Mailbox}, {_, Priority}, {_, Call}, {_, Parent}] ->
            #{min_heap_size := Least, min_bin_vheap_size := LeastVheap, fullsweep_after := Minors,
              max_heap_size := #{size := Most, kill := Kill}} = maps:from_list(Settings),
            Words = fun(N) -> gctop_text:concat([N, " words"]) end,
            Fields = #{min_heap_size => Words(Least), min_bin_vheap_size => Words(LeastVheap),
                       fullsweep_after => integer_to_binary(Minors),
                       max_heap_size => if Most =:= 0 -> <<"none">>;
                                           Kill -> <<(Words(Most))/binary, ", then killed">>;
                                           true -> Words(Most)
                                        end,
                       message_queue_data => Mailbox, priority => Priority,
                       initial_call => gctop_text:call(Call), parent => name_or_pid(Parent)},
            Detail = #{fields => Fields,
                       stack => [gctop_text:frame(Frame) || Frame <- Stack]},
            ets:insert(?MODULE, {detail, {details, Pid}, Detail, Now});
        undefined ->
            ets:delete(?MODULE, {details, Pid})
    end.

-spec detail(pid()) -> gctop_json:object() | undefined.
detail(Pid) ->
    hd([Detail || {detail, _, Detail, _} <- ets:lookup(?MODULE, {details, Pid})] ++ [undefined]).
