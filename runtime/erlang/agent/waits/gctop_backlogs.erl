%% What the processes with the longest mailboxes do instead of emptying them, from a few stacks of
%% each in every round.
-module(gctop_backlogs).
-export([sample/2]).
-export_type([profiles/0]).
-include("gctop_waits.hrl").

%% How often a process was found running or waiting at each place.
-type profile() :: #{{running | waiting, #place{}} => number()}.
%% Also since when each one's mailbox has been long.
-type profiles() :: #{pid() => profile(), {since, pid()} => integer()}.

-define(MIN_MAILBOX, 100).
-define(LONG_MAILBOX, 500).
-define(MAX_PROCESSES, 5).
-define(LOOKS, 5).
-define(PAUSE_MS, 2).
%% What an older look counts for after each round.
-define(DECAY, 0.9).

-spec sample(profiles(), gctop_looks:looks()) ->
          {[gctop_rank:row()], profiles(), gctop_looks:looks()}.
sample(Earlier, Looks) ->
    Pids = gctop_process_ranking:longest_mailboxes(?MIN_MAILBOX, ?MAX_PROCESSES),
    Decayed = maps:from_list([{Pid, decay(maps:get(Pid, Earlier, #{}))} || Pid <- Pids]),
    Round = fun(_, Acc) -> timer:sleep(?PAUSE_MS), lists:foldl(fun look/2, Acc, Pids) end,
    {Profiles, Next} =
        lists:foldl(Round, {Decayed, Looks}, [N || Pids =/= [], N <- lists:seq(1, ?LOOKS)]),
    Now = gctop_units:now_ns(),
    Found = [{Pid, Mailbox,
              if Mailbox >= ?LONG_MAILBOX -> maps:get({since, Pid}, Earlier, Now); true -> Now end}
             || Pid <- Pids, #look{mailbox = Mailbox} <- [gctop_looks:find(Pid, Next)],
                Mailbox >= ?MIN_MAILBOX],
    {[(row(Pid, Mailbox, map_get(Pid, Profiles)))#{'beam.backlog_ns' => Now - Since}
      || {Pid, Mailbox, Since} <- Found],
     maps:merge(Profiles, maps:from_list([{{since, Pid}, Since} || {Pid, _, Since} <- Found])),
     Next}.

-spec decay(profile()) -> profile().
decay(Profile) ->
    maps:filtermap(fun(_, Count) -> Count > 0.1 andalso {true, Count * ?DECAY} end, Profile).

-spec look(pid(), {profiles(), gctop_looks:looks()}) -> {profiles(), gctop_looks:looks()}.
look(Pid, {Profiles, Looks}) ->
    case gctop_looks:anywhere(Pid, Looks) of
        {#look{status = Status, place = #place{activity = Activity} = Place}, Next} ->
            %% A sender makes a sleeping process runnable for a moment, so the place decides there.
            Waits = Status =:= waiting orelse Status =:= suspended
                orelse lists:member(Activity, [call, pool, sleep, io]),
            Key = {if Waits -> waiting; true -> running end, Place},
            Profile = maps:update_with(Key, fun(Count) -> Count + 1 end, 1, map_get(Pid, Profiles)),
            {Profiles#{Pid := Profile}, Next};
        {gone, Next} ->
            {Profiles, Next}
    end.

-spec row(pid(), integer(), profile()) -> gctop_rank:row().
row(Pid, Mailbox, Profile) ->
    gctop_names:ensure(rows, Pid),
    Counts = lists:reverse(lists:keysort(2, maps:to_list(Profile))),
    Running = [{Place, Count} || {{running, Place}, Count} <- Counts],
    Waiting = [{Place, Count} || {{waiting, Place}, Count} <- Counts],
    Total = max(1, lists:sum(maps:values(Profile))),
    Percent = fun(Some) -> round(100 * lists:sum([N || {_, N} <- Some]) / Total) end,
    Site = fun([{#place{site = Top}, _} | _]) -> Top; ([]) -> undefined end,
    #{id => gctop_text:term(Pid), name => gctop_names:name(Pid), 'beam.mailbox' => Mailbox,
      'beam.running' => Percent(Running), 'beam.running_in' => Site(Running),
      'beam.waiting_in' => Site(Waiting),
      'beam.unmatched' => Percent([Own || {#place{activity = message}, _} = Own <- Waiting]),
      'beam.stack' => hd([Stack || {{_, #place{stack = Stack}}, _} <- Counts] ++ [undefined])}.
