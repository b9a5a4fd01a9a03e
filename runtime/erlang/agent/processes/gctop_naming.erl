%% Reads the names of the processes in the table, a batch after each sweep, with what the rows and
%% the waits leave of the budget for wake-ups.
-module(gctop_naming).
-export([run/0, want_labels/0, unread/1]).
-include("gctop_process_table.hrl").

-define(MAX_BATCH, 2500).
%% A scheduler spins before it sleeps, so batches are few and large.
-define(MIN_CREDIT_NS, 5000000).
-define(LABELS_WANTED_NS, 30000000000).
%% The most that answering the read adds to a process's reductions.
-define(REDUCTIONS_PER_READ, 50).

%% Returns the reductions that it caused in processes that are not active.
-spec run() -> integer().
run() ->
    Kinds = unread(gctop_units:now_ns() < gctop_state:get(labels_wanted_ns, 0)),
    Chunks = [Key || gctop_wakeups:credit_ns(names) >= ?MIN_CREDIT_NS,
                     {Here, Key} <- lists:reverse(gctop_process_table:column(#chunk.kinds)),
                     maps:intersect(Kinds, Here) =/= #{}],
    Activity = [Its || Chunks =/= [], Its <- gctop_process_table:column(#chunk.active)],
    Active = maps:from_keys([Key || {{[_ | _], _}, Key} <- Activity], true),
    %% The newest and the active first: those are what a leak or a storm is made of.
    {First, Later} = lists:partition(fun(Key) -> is_map_key(Key, Active) end, Chunks),
    %% A process answers at the priority of who asks, and so even on a saturated node.
    Priority = process_flag(priority, high),
    {_, Caused} = lists:foldl(fun(Key, Acc) -> name_chunk(Key, Kinds, Acc) end, {?MAX_BATCH, 0},
                              First ++ Later),
    _ = process_flag(priority, Priority),
    Caused.

%% A process whose initial call is plain is woken only for a filter, which may be for its label.
-spec want_labels() -> ok.
want_labels() ->
    gctop_state:put(labels_wanted_ns, gctop_units:now_ns() + ?LABELS_WANTED_NS).

%% The kinds that lack a name, and with `Labels' also those not yet searched for a label.
-spec unread(boolean()) -> #{gctop_kinds:id() => true}.
unread(Labels) ->
    maps:from_keys([Id || {{Call, Parent, _, false}, Id} <- gctop_kinds:all(),
                          Labels orelse Call =:= unread orelse Parent =:= unread], true).

-spec name_chunk(term(), #{gctop_kinds:id() => true}, {integer(), integer()}) ->
          {integer(), integer()}.
name_chunk(_, _, {0, Caused}) ->
    {0, Caused};
name_chunk(Key, Kinds, {Room, Caused}) ->
    [#chunk{at_ns = At, window_ns = Window, pids = Pids} = Chunk] = gctop_process_table:chunk(Key),
    _ = erase(),
    Name = fun(Pid, #entry{kind = Kind}, Acc) when is_map_key(Kind, Kinds) -> name(Pid, Acc);
              (_, _, Acc) -> Acc
           end,
    {Left, Named} = gctop_process_table:fold(Name, {Room, #{}}, Chunk),
    Rewrite = fun(Pid, Entry, {Records, Sum}) ->
                  Renamed = rename(Pid, Entry, Named),
                  {gctop_process_table:append(Records, Renamed),
                   Sum + Renamed#entry.reductions - Entry#entry.reductions}
              end,
    {Records, Total} = gctop_process_table:fold(Rewrite, {<<>>, Caused}, Chunk),
    _ = gctop_process_table:insert(Key, At, Window, Pids, Records),
    {Left, Total}.

-spec name(pid(), {integer(), #{pid() => gctop_kinds:id()}}) ->
          {integer(), #{pid() => gctop_kinds:id()}}.
name(Pid, {Room, Named}) ->
    case Room > 0 andalso gctop_wakeups:credit_ns(names) > 0 andalso gctop_kinds:of_woken(Pid) of
        false -> {0, Named};
        unread -> {Room - 1, Named};
        Kind -> {Room - 1, Named#{Pid => Kind}}
    end.

%% Being read must not make an idle process count as active.
-spec rename(pid(), #entry{}, #{pid() => gctop_kinds:id()}) -> #entry{}.
rename(Pid, #entry{reductions = Before, active = Active} = Entry, Named)
  when is_map_key(Pid, Named) ->
    Renamed = Entry#entry{kind = map_get(Pid, Named)},
    case not Active andalso process_info(Pid, reductions) of
        {_, Now} when Now - Before =< ?REDUCTIONS_PER_READ -> Renamed#entry{reductions = Now};
        _ -> Renamed
    end;
rename(_, Entry, _) ->
    Entry.
