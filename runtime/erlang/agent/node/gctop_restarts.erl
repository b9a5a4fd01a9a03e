%% Processes that are restarted. Supervisors log each restart, so a logger filter counts them
%% exactly, however short the lives. A restart that is not logged shows in a registered name that
%% has moved to another process.
-module(gctop_restarts).
-export([create/0, start/0, stop/0, filter/2, check_names/1, rows/0, total/0]).
-export_type([names/0]).

-type names() :: #{atom() => pid()}.

-define(MAX_ROWS, 500).
-define(MAX_NAMES, 5000).
-define(MAX_LOGGED, 10000).
-define(LOGGED, gctop_restarts_logged).

-spec create() -> ok.
create() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    ?LOGGED = ets:new(?LOGGED, [named_table, public]),
    ok.

-spec start() -> term().
start() ->
    catch logger:add_primary_filter(?MODULE, {fun ?MODULE:filter/2, none}).

-spec stop() -> term().
stop() ->
    catch logger:remove_primary_filter(?MODULE).

%% Runs in the process that logs. It must not fail, and leaves the event to the other filters.
-spec filter(logger:log_event(), none) -> ignore.
filter(#{msg := {report, #{label := {supervisor, child_terminated}, report := Report}}}, _) ->
    _ = catch record(maps:from_list(Report)),
    ignore;
filter(_, _) ->
    ignore.

-spec record(map()) -> term().
record(#{supervisor := Supervisor, reason := Reason, offender := Offender}) ->
    #{pid := Pid, restart_type := Type} = Child = maps:from_list(Offender),
    Type =:= temporary orelse
        begin
            _ = ets:info(?LOGGED, size) < ?MAX_LOGGED andalso ets:insert(?LOGGED, {Pid}),
            {Cause, Stack} = cause(Reason),
            count(child_name(Child), #{'beam.supervisor' => supervisor_name(Supervisor),
                                       'beam.exit_reason' => Cause,
                                       'beam.crash_site' => gctop_frames:site(Stack),
                                       'beam.stack' => gctop_frames:stack(Stack)})
        end.

%% Children that are added at run time have no id, or one each: those count by their start function.
-spec child_name(map()) -> binary().
child_name(#{id := Id}) when is_atom(Id), Id =/= undefined -> gctop_text:term(Id);
child_name(#{mfargs := {Module, Function, Arguments}}) when is_list(Arguments) ->
    gctop_text:call({Module, Function, length(Arguments)});
child_name(#{mfargs := {Module, _, _}}) -> gctop_text:term(Module).

-spec supervisor_name(term()) -> binary().
supervisor_name({via, _, Name}) -> gctop_text:term(Name);
supervisor_name({_LocalGlobalOrPid, Name}) -> gctop_text:term(Name);
supervisor_name(Name) -> gctop_text:term(Name).

%% Of a reason only its tag is kept, since the rest can be the application's data.
-spec cause(term()) -> {binary(), gctop_frames:raw_stack()}.
cause({Error, [{_, _, _, _} | _] = Stack}) -> {tag(Error), Stack};
cause(Reason) -> {tag(Reason), []}.

-spec tag(term()) -> binary().
tag(Atom) when is_atom(Atom) -> gctop_text:term(Atom);
tag(#{'__struct__' := Exception}) -> tag(Exception);
tag(Tuple) when tuple_size(Tuple) > 0 -> tag(element(1, Tuple));
tag(_) -> <<"other">>.

-spec count(binary(), gctop_rank:row()) -> term().
count(Name, Fields) ->
    Id = case Fields of
             #{'beam.supervisor' := Supervisor} -> gctop_text:concat([Name, " of ", Supervisor]);
             _ -> Name
         end,
    {Key, Row} = case ets:member(?MODULE, Id) orelse ets:info(?MODULE, size) < ?MAX_ROWS of
                     true -> {Id, Fields#{name => Name}};
                     false -> {<<"(others)">>, #{name => <<"(others)">>}}
                 end,
    _ = ets:update_counter(?MODULE, Key, 1, {Key, 0, Row}),
    ets:update_element(?MODULE, Key, {3, Row}).

%% Compares the registered names with those of the last call. The supervisor has logged the end of
%% the old process before the new one took the name.
-spec check_names(names()) -> names().
check_names(Earlier) ->
    Names = maps:from_list([{Name, Pid} || Name <- lists:sublist(registered(), ?MAX_NAMES),
                                           Pid <- [whereis(Name)], is_pid(Pid)]),
    _ = [count(gctop_text:term(Name), #{})
         || Names =/= Earlier, {Name, Pid} <- maps:to_list(Names), #{Name := Old} <- [Earlier],
            Old =/= Pid,
            not ets:member(?LOGGED, Old), process_info(Old, status) =:= undefined],
    true = ets:delete_all_objects(?LOGGED),
    Names.

-spec rows() -> [gctop_rank:row()].
rows() ->
    [Row#{id => Id, 'beam.restarts' => Count} || {Id, Count, Row} <- ets:tab2list(?MODULE)].

%% While they are counted.
-spec total() -> integer() | undefined.
total() ->
    case gctop_state:is_on(restarts) of
        true -> lists:sum(ets:select(?MODULE, [{{'_', '$1', '_'}, [], ['$1']}]));
        false -> undefined
    end.
