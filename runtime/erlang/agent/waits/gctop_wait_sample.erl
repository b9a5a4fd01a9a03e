%% Chooses the processes whose waits are read, each with the number of processes that it stands for.
-module(gctop_wait_sample).
-export([choose/0]).
-include("../processes/gctop_process_table.hrl").

%% Up to this many processes, all are read.
-define(MAX_WHOLE, 1200).
-define(PANEL, 400).
%% The range of erlang:phash2/1.
-define(HASH_BITS, 27).
%% A server that is waited for has the calls in its mailbox, and so has each process in a deadlock.
-define(SERVERS, 8).
-define(WITH_MAIL, 100).
-define(CALLERS_PER_SERVER, 60).

-spec choose() -> {whole | sampled, [{pid(), number()}]}.
choose() ->
    case erlang:system_info(process_count) =< ?MAX_WHOLE of
        true -> {whole, [{Pid, 1} || Pid <- listed(), not gctop_process:is_own(Pid)]};
        false -> {sampled, stratified()}
    end.

%% The sweep's list is cheaper than erlang:processes/0, which visits the VM's whole table.
-spec listed() -> [pid()].
listed() ->
    case gctop_process_table:about() of
        #{sums := _} ->
            lists:usort(lists:append([tuple_to_list(Pids)
                                      || {Pids, _} <- gctop_process_table:column(#chunk.pids)]));
        _ ->
            processes()
    end.

%% A process counts in the first stratum that it belongs to: those with mail, those that monitor one
%% of the servers with the most, and all the rest.
-spec stratified() -> [{pid(), number()}].
stratified() ->
    WithMail = gctop_process_ranking:longest_mailboxes(1, ?WITH_MAIL),
    AddCallers = fun(Server, {Sample, Counted}) ->
                     Callers = [Pid || Pid <- monitored_by(Server), not is_map_key(Pid, Counted)],
                     {some_of(list_to_tuple(Callers)) ++ Sample,
                      maps:merge(Counted, maps:from_keys(Callers, true))}
                 end,
    {Sample, Counted} = lists:foldl(AddCallers,
                                    {[{Pid, 1} || Pid <- WithMail], maps:from_keys(WithMail, true)},
                                    lists:sublist(WithMail, ?SERVERS)),
    Sample ++ [Member || {Pid, _} = Member <- panel(), not is_map_key(Pid, Counted)].

-spec monitored_by(pid()) -> [pid()].
monitored_by(Server) ->
    case process_info(Server, status) =/= {status, garbage_collecting}
        andalso gctop_wakeups:read(Server, [monitored_by]) of
        [{_, Watchers}] -> lists:usort([Pid || Pid <- Watchers, is_pid(Pid), node(Pid) =:= node()]);
        _ -> []
    end.

-spec some_of(tuple()) -> [{pid(), number()}].
some_of(Pids) ->
    Places = places(tuple_size(Pids), ?CALLERS_PER_SERVER),
    [{element(Place, Pids), tuple_size(Pids) / length(Places)} || Place <- Places].

%% Chosen by a hash of the pid, so that the idle ones stay in it and are woken once. Only a whole
%% sweep finds new processes, so it holds until the next.
-spec panel() -> [{pid(), number()}].
panel() ->
    case gctop_process_table:about() of
        #{generation := Generation, population := Count} ->
            case get(panel) of
                {Generation, Panel} -> Panel;
                _ -> Panel = new_panel(Count), put(panel, {Generation, Panel}), Panel
            end;
        _ ->
            []
    end.

-spec new_panel(non_neg_integer()) -> [{pid(), number()}].
new_panel(Count) ->
    Below = (?PANEL bsl ?HASH_BITS) div max(1, Count),
    Pids = lists:usort([Pid || {_, Key} <- gctop_process_table:column(#chunk.at_ns),
                               #chunk{pids = Some} <- gctop_process_table:chunk(Key),
                               Pid <- tuple_to_list(Some), erlang:phash2(Pid) < Below]),
    Weight = Count / max(1, length(Pids)),
    [{Pid, Weight} || Pid <- Pids].

%% One from each of so many equal stretches, at a place that no pattern of spawning falls in with.
-spec places(non_neg_integer(), pos_integer()) -> [pos_integer()].
places(Count, Most) when Count =< Most ->
    lists:seq(1, Count);
places(Count, Most) ->
    [From + 1 + erlang:phash2(Stretch, (Stretch + 1) * Count div Most - From)
     || Stretch <- lists:seq(0, Most - 1), From <- [Stretch * Count div Most]].
