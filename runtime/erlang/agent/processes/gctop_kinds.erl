%% A kind is an initial call, a parent's role and an application. The process table keeps a number
%% for it with each process, and groups are sums of kinds. Only the sweep adds kinds.
-module(gctop_kinds).
-export([create/0, clear/0, of_new/4, of_woken/1, find/1, describe/1, all/0, application/1]).
-export_type([id/0, kind/0]).

-type id() :: 0..65535.
%% The last element tells whether the process's dictionary has been searched for a label.
-type kind() :: {binary() | unread, binary() | unread, binary(), boolean()}.

-define(MAX_KINDS, 20000).
-define(OVERFLOW, 0).

-spec create() -> ok.
create() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    clear().

-spec clear() -> ok.
clear() ->
    Other = <<"(too many kinds)">>,
    true = ets:delete_all_objects(?MODULE),
    true = ets:insert(?MODULE, {{Other, Other, Other, true}, ?OVERFLOW}),
    ok.

%% From what the VM tells without waking the process. Siblings share the answer, so it is cached
%% in the caller's dictionary, which the caller erases from time to time.
-spec of_new(pid(), mfa(), pid() | undefined, pid()) -> id().
of_new(Pid, Spawned, Parent, Leader) ->
    Cached = {Spawned, Parent, Leader},
    case get(Cached) of
        undefined ->
            Call = case Spawned of
                       {proc_lib, _, _} -> unread;
                       {erlang, apply, 2} -> unread;
                       _ -> gctop_text:call(Spawned)
                   end,
            Id = intern({Call, role(names, Parent), cached_application(Pid, Leader), false}),
            put(Cached, Id),
            Id;
        Id ->
            Id
    end.

%% Wakes the process, and perhaps its parent, to read their names.
-spec of_woken(pid()) -> id() | unread.
of_woken(Pid) ->
    case {gctop_names:read(Pid), process_info(Pid, [parent, group_leader])} of
        {Call, [{_, Parent}, {_, Leader}]} when is_binary(Call) ->
            Role = role(waits, Parent),
            if Role =:= unread -> unread;
               true -> intern({Call, Role, cached_application(Pid, Leader), true})
            end;
        _ ->
            unread
    end.

%% Waking one parent spares waking each of its children.
-spec role(gctop_wakeups:purpose(), pid() | undefined) -> binary() | unread.
role(Purpose, Parent) ->
    case gctop_names:role(Parent) of
        unread -> gctop_names:ensure(Purpose, Parent), gctop_names:role(Parent);
        Known -> Known
    end.

%% The kind that a process probably has in the table.
-spec find(pid()) -> id() | none.
find(Pid) ->
    {Call, Parent, Application} = describe(Pid),
    hd([Id || IsRead <- [true, false],
              {_, Id} <- ets:lookup(?MODULE, {Call, Parent, Application, IsRead})] ++ [none]).

%% Its initial call, parent and application, as far as they are known without waking it.
-spec describe(pid()) -> {binary() | unread, binary() | unread, binary()}.
describe(Pid) ->
    Parent = case process_info(Pid, parent) of {_, Known} -> Known; undefined -> undefined end,
    {gctop_names:call(Pid), gctop_names:role(Parent), application(Pid)}.

-spec all() -> [{kind(), id()}].
all() ->
    ets:tab2list(?MODULE).

-spec intern(kind()) -> id().
intern(Kind) ->
    case {ets:lookup(?MODULE, Kind), ets:info(?MODULE, size)} of
        {[{_, Id}], _} -> Id;
        {[], Id} when Id < ?MAX_KINDS -> true = ets:insert(?MODULE, {Kind, Id}), Id;
        _ -> ?OVERFLOW
    end.

-spec cached_application(pid(), pid()) -> binary().
cached_application(Pid, Leader) ->
    case get(Leader) of
        undefined -> Name = application(Pid), put(Leader, Name), Name;
        Name -> Name
    end.

-spec application(pid()) -> binary().
application(Pid) ->
    case application:get_application(Pid) of
        {ok, Name} -> gctop_text:term(Name);
        undefined -> <<"(none)">>
    end.
