%% Who a process is. Its label and its real initial call are in its dictionary, and reading that
%% wakes it, so both are read once and kept here.
-module(gctop_names).
-export([create/0, clear/0, prune/0, read/1, ensure/2, refresh/1, is_complete/0]).
-export([name/1, name_and_pid/1, aliases/1, call/1, role/1, matching/1]).

-define(MAX_KEPT, 250000).
%% Before OTP 26.2 one key comes only with a copy of the whole dictionary, whose size cannot be
%% known beforehand. That is safe where the whole heap is small.
-define(MAX_HEAP_WORDS_TO_COPY, 262144).
-define(COPY_AGAIN_NS, 10000000000).
-define(KEYS, ['$initial_call', '$process_label', process_name]).

-record(name, {pid :: pid(), call :: binary(), label :: binary() | none, at_ns :: integer()}).

-spec create() -> ok.
create() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {keypos, #name.pid}]),
    gctop_state:put(reads_one_key,
                    try gctop_wakeups:read_once(self(), [{dictionary, process_name}]) of _ -> true
                    catch error:badarg -> false
                    end).

-spec clear() -> ok.
clear() ->
    true = ets:delete_all_objects(?MODULE),
    ok.

%% Drops the names of dead processes.
-spec prune() -> ok.
prune() ->
    Pids = ets:select(?MODULE, [{{name, '$1', '_', '_', '_'}, [], ['$1']}]),
    _ = [ets:delete(?MODULE, Pid) || Pid <- Pids, process_info(Pid, status) =:= undefined],
    ok.

%% False once there is no room for more labels.
-spec is_complete() -> boolean().
is_complete() ->
    ets:info(?MODULE, size) < ?MAX_KEPT.

%% Its real initial call, or `unread' if it has ended or not yet started. Only a label is kept, so
%% that naming a whole node takes little memory.
-spec read(pid()) -> binary() | unread.
read(Pid) ->
    case ets:lookup(?MODULE, Pid) of
        [#name{call = Call}] -> Call;
        [] -> keep(Pid, fun(Label) -> Label =/= none andalso is_complete() end)
    end.

%% Reads and keeps its name, unless that is known or the budget for this purpose is spent.
-spec ensure(gctop_wakeups:purpose(), pid()) -> ok.
ensure(Purpose, Pid) ->
    _ = not ets:member(?MODULE, Pid) andalso gctop_wakeups:credit_ns(Purpose) > 0
        andalso keep(Pid, fun(_) -> Purpose =/= names orelse is_complete() end),
    ok.

%% For a process that has run, and so may have set a label.
-spec refresh(pid()) -> ok.
refresh(Pid) ->
    IsDue = case {gctop_state:get(reads_one_key, false), ets:lookup(?MODULE, Pid)} of
                {false, [#name{label = Label, at_ns = At}]} ->
                    Label =:= none andalso gctop_units:now_ns() - At > ?COPY_AGAIN_NS;
                _ ->
                    true
            end,
    _ = IsDue andalso keep(Pid, fun(_) -> true end),
    ok.

-spec keep(pid(), fun((binary() | none) -> boolean())) -> binary() | unread.
keep(Pid, IsWorthKeeping) ->
    case identify(Pid) of
        {Call, Label} ->
            _ = IsWorthKeeping(Label) andalso
                ets:insert(?MODULE, #name{pid = Pid, call = Call, label = Label,
                                          at_ns = gctop_units:now_ns()}),
            Call;
        unread ->
            unread
    end.

-spec identify(pid()) -> {binary(), binary() | none} | unread.
identify(Pid) ->
    case process_info(Pid, [initial_call, parent]) of
        [{_, Spawned}, {_, Parent}] ->
            Stack = [current_stacktrace || Spawned =:= {erlang, apply, 2}],
            case dictionary_items(Pid) of
                [] when element(1, Spawned) =:= proc_lib ->
                    {known_call(Pid, <<"child of ", (name(Parent))/binary>>), none};
                Items ->
                    identity(Pid, Spawned, gctop_wakeups:read_once(Pid, Items ++ Stack))
            end;
        undefined ->
            unread
    end.

%% RabbitMQ names its processes in the dictionary, and keeps their data elsewhere. A queue with a
%% backlog has a large heap, and is the one process whose name matters.
-spec dictionary_items(pid()) -> [term()].
dictionary_items(Pid) ->
    case gctop_state:get(reads_one_key, false) of
        true ->
            [{dictionary, Key} || Key <- ?KEYS];
        false ->
            [dictionary
             || has_small_heap(Pid) orelse application:get_application(Pid) =:= {ok, rabbit}]
    end.

-spec has_small_heap(pid()) -> boolean().
has_small_heap(Pid) ->
    case process_info(Pid, garbage_collection_info) of
        {_, Sizes} ->
            lists:sum([Words || {Part, Words} <- Sizes,
                                Part =:= heap_size orelse Part =:= old_heap_size])
                =< ?MAX_HEAP_WORDS_TO_COPY;
        undefined ->
            false
    end.

-spec identity(pid(), mfa(), [{term(), term()}] | undefined) ->
          {binary(), binary() | none} | unread.
identity(_, _, undefined) ->
    unread;
identity(Pid, Spawned, Info) ->
    Entries = [{Key, Value} || {{dictionary, Key}, Value} <- Info]
        ++ proplists:get_value(dictionary, Info, []),
    [Call, Label, ProcessName] = [proplists:get_value(Key, Entries) || Key <- ?KEYS],
    Stack = proplists:get_value(current_stacktrace, Info, []),
    Text = case {Call, Spawned} of
               {undefined, {proc_lib, _, _}} -> has_started(Pid) andalso gctop_text:call(Spawned);
               %% A spawned fun begins in erlang:apply/2; the bottom of its stack says more.
               {undefined, _} ->
                   Bottom = lists:last([Spawned | [{M, F, A} || {M, F, A, _} <- Stack]]),
                   (Stack =/= [] orelse has_started(Pid)) andalso gctop_text:call(Bottom);
               {{supervisor, Module, _}, _} -> gctop_text:concat([Module, " (supervisor)"]);
               _ -> gctop_text:call(Call)
           end,
    if Text =:= false -> unread; true -> {known_call(Pid, Text), label(Label, ProcessName)} end.

-spec has_started(pid()) -> boolean().
has_started(Pid) ->
    case process_info(Pid, [reductions, status]) of
        [{_, Reductions}, {_, Status}] -> Reductions > 100 orelse Status =:= waiting;
        undefined -> false
    end.

%% The first answer stays: the bottom of a stack moves with each tail call.
-spec known_call(pid(), binary()) -> binary().
known_call(Pid, Default) ->
    hd([Call || #name{call = Call} <- ets:lookup(?MODULE, Pid)] ++ [Default]).

-spec label(term(), term()) -> binary() | none.
label(undefined, undefined) ->
    none;
label(undefined, {rabbit_amqqueue_process, {resource, _, queue, _} = Queue}) ->
    rabbitmq_name(Queue);
label(undefined, {Module, Name}) when is_atom(Module) ->
    gctop_text:concat([Module, " ", rabbitmq_name(Name)]);
label(undefined, ProcessName) ->
    gctop_text:term(ProcessName);
label(Label, _) ->
    gctop_text:term(Label).

-spec rabbitmq_name(term()) -> binary().
rabbitmq_name({resource, <<"/">>, Type, Name}) ->
    gctop_text:concat([gctop_text:term(Type), " ", gctop_text:term(Name)]);
rabbitmq_name({resource, Host, Type, Name}) ->
    gctop_text:concat([rabbitmq_name({resource, <<"/">>, Type, Name}), " in ",
                       gctop_text:term(Host)]);
rabbitmq_name({Connection, Channel}) when is_binary(Connection), is_integer(Channel) ->
    gctop_text:concat([gctop_text:term(Connection), " (", Channel, ")"]);
rabbitmq_name(Name) ->
    gctop_text:term(Name).

%% The functions below wake nothing.

%% Its best name, else its initial call, else its pid.
-spec name(term()) -> binary().
name(Pid) when is_pid(Pid), node(Pid) =:= node() ->
    case aliases(Pid) of
        [Best | _] -> Best;
        [] -> case call(Pid) of unread -> gctop_text:term(Pid); Call -> Call end
    end;
name(Other) ->
    gctop_text:term(Other).

-spec name_and_pid(pid()) -> binary().
name_and_pid(Pid) ->
    case {name(Pid), gctop_text:term(Pid)} of
        {Id, Id} -> Id;
        {Name, Id} -> gctop_text:concat([Name, " ", Id])
    end.

%% All the names of this one process, the best first.
-spec aliases(pid()) -> [binary()].
aliases(Pid) ->
    registered_name(Pid)
        ++ [Label || #name{label = Label} <- ets:lookup(?MODULE, Pid), Label =/= none]
        ++ gctop_registries:names(Pid).

-spec registered_name(pid()) -> [binary()].
registered_name(Pid) ->
    [gctop_text:term(Name) || {registered_name, Name} <- [process_info(Pid, registered_name)]].

-spec call(pid()) -> binary() | unread.
call(Pid) ->
    case {ets:lookup(?MODULE, Pid), process_info(Pid, initial_call)} of
        {[#name{call = Call}], _} -> Call;
        {[], {_, {Module, _, _} = Call}} when Module =/= proc_lib, Call =/= {erlang, apply, 2} ->
            gctop_text:call(Call);
        _ -> unread
    end.

%% A name that processes with the same job share: the registered one, else the initial call.
-spec role(pid() | undefined) -> binary() | unread.
role(undefined) ->
    <<"(none)">>;
role(Pid) when node(Pid) =/= node() ->
    gctop_text:concat(["a process on ", node(Pid)]);
role(Pid) ->
    case process_info(Pid, registered_name) of
        undefined -> <<"(exited)">>;
        {_, Name} -> gctop_text:term(Name);
        [] -> call(Pid)
    end.

%% The processes with a name or a label that `Matches'.
-spec matching(fun((binary()) -> boolean())) -> [pid()].
matching(Matches) ->
    Labels = ets:select(?MODULE, [{{name, '$1', '_', '$2', '_'}, [{is_binary, '$2'}],
                                   [{{'$1', '$2'}}]}]),
    [Pid || Name <- registered(), Matches(gctop_text:term(Name)),
            Pid <- [whereis(Name)], is_pid(Pid)]
        ++ [Pid || {Pid, Text} <- Labels ++ gctop_registries:all(), Matches(Text)].
