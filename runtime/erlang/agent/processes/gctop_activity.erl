%% Tells whether any process has run besides those that the process table knows as active, so that
%% a sweep can skip the others. The VM counts the reductions of the whole node: what the agent and
%% the active processes do not account for was done by the others.
-module(gctop_activity).
-export([mark/0, baseline/1, check/1, explain/2]).
-export_type([mark/0]).
-include("gctop_process_table.hrl").

%% Below this a whole sweep costs too little to matter.
-define(MIN_PROCESSES, 10000).
%% The counts are not read at one instant, and an exit takes reductions that no process reports.
-define(SLACK_REDUCTIONS, 600).
-define(SLACK_PER_EXIT, 150).
%% A large message costs its receiver next to no reductions.
-define(SLACK_BYTES, 2000000).

%% `slack' is a running total of what the agent may have added to `reductions'.
-record(mark, {reductions :: integer(), slack :: integer(), processes :: integer(),
               bytes :: integer()}).
-type mark() :: none | #mark{}.

%% To be taken before a whole sweep.
-spec mark() -> mark().
mark() ->
    case erlang:system_info(process_count) >= ?MIN_PROCESSES of
        true -> try read(erlang:memory(processes_used), 5) catch error:notsup -> none end;
        false -> none
    end.

%% The node less the agent, at a moment when the agent's other processes stand still.
-spec read(integer(), non_neg_integer()) -> mark().
read(_, 0) ->
    none;
read(Bytes, Tries) ->
    Others = gctop_process:usage(),
    %% The node's count grows when a process is scheduled out.
    erlang:yield(),
    {Total, _} = erlang:statistics(reductions),
    {reductions, Own} = process_info(self(), reductions),
    Processes = erlang:system_info(process_count),
    case gctop_process:usage() of
        {Alive, Reductions, Exits} = Others ->
            #mark{reductions = Total - Own - Reductions, processes = Processes - Alive,
                  slack = Exits * ?SLACK_PER_EXIT + gctop_wakeups:caused(), bytes = Bytes};
        _ ->
            timer:sleep(1),
            read(Bytes, Tries - 1)
    end.

%% After that sweep: the mark less the active processes. None if they are too many to gain by.
-spec baseline(mark()) -> mark().
baseline(none) ->
    none;
baseline(#mark{processes = Processes} = Mark) ->
    {Pids, Reductions} = lists:unzip(active()),
    case lists:sum([length(Some) || Some <- Pids]) =< Processes div 5 of
        true -> explain(-lists:sum(Reductions), Mark);
        false -> none
    end.

-spec active() -> [{[pid()], integer()}].
active() ->
    [Active || {Active, _} <- gctop_process_table:column(#chunk.active)].

%% Allows for reductions that the agent caused in processes that are not active.
-spec explain(integer(), mark()) -> mark().
explain(_, none) -> none;
explain(More, #mark{reductions = Reductions} = Mark) -> Mark#mark{reductions = Reductions + More}.

%% {quiet, Baseline} if none but the active processes have run, started or grown since the last.
-spec check(mark()) -> {quiet, mark()} | changed.
check(none) ->
    changed;
check(#mark{reductions = Before, slack = Allowed, processes = Processes, bytes = Bytes}) ->
    Active = lists:sum([Ran || {Pids, _} <- active(), Pid <- Pids,
                               {_, Ran} <- [process_info(Pid, reductions)]]),
    case explain(-Active, mark()) of
        #mark{reductions = Now, slack = Slack, processes = Processes, bytes = NowBytes} = Mark
          when abs(Now - Before) =< ?SLACK_REDUCTIONS + Slack - Allowed,
               abs(NowBytes - Bytes) =< ?SLACK_BYTES ->
            {quiet, Mark#mark{bytes = Bytes}};
        _ ->
            changed
    end.
