%% The ways in and out of a node: at launch, by injection, and unloading afterwards.
-module(gctop_agent).
-export([launch/1, inject/2, unload/1]).

-type code() :: [{module(), file:filename(), binary()}].

-define(FIRST_ANSWER_MS, 1000).
%% Purging one module visits every process twice, at about 4.5 µs in all. Above this many
%% processes, the agent's code is cheaper to leave, inert, for the next attach.
-define(MAX_PROCESSES_TO_PURGE, 2000).

%% Called by the -eval that `gctop run' puts in ERL_AFLAGS, with the result of loading the code.
-spec launch(term()) -> ok | {error, term()}.
launch(ok) ->
    _ = gctop_keeper:start(resident, os:getenv()),
    await_first_answer(?FIRST_ANSWER_MS);
launch(Error) ->
    {error, Error}.

%% A job may halt() at once, and the monitor that started it should have one sample by then.
-spec await_first_answer(integer()) -> ok.
await_first_answer(Ms) ->
    case Ms > 0 andalso gctop_board:get(monitors, 0) > 0
        andalso not gctop_board:get(answered, false) of
        true -> timer:sleep(1), await_first_answer(Ms - 2);
        false -> ok
    end.

%% Called by attach-erlang. After {error, busy} an earlier agent is just leaving: try again.
-spec inject(code(), [string()]) -> ok | {error, busy | binary()}.
inject(Code, Environment) ->
    case {whereis(gctop_keeper), whereis(gctop_unloader), stale(Code)} of
        {undefined, Unloader, _} when is_pid(Unloader) ->
            {error, busy};
        {undefined, _, [_ | _] = Stale} ->
            %% Left by another version of gctop. The next call runs the new code.
            _ = [code:soft_purge(Module) || {Module, _, _} <- Stale],
            _ = code:atomic_load(Stale),
            {error, busy};
        _ ->
            gctop_keeper:start({injected, [Module || {Module, _, _} <- Code]}, Environment)
    end.

-spec stale(code()) -> code().
stale(Code) ->
    [Entry || {Module, _, Beam} = Entry <- Code,
              not erlang:module_loaded(Module)
                  orelse Module:module_info(md5) =/= code:module_md5(Beam)].

%% The keeper's last act. Code cannot purge itself, so the steps are handed to a process that runs
%% only stdlib. This module goes last: while it is loaded, attach-erlang asks it before loading.
-spec unload([module()]) -> ok.
unload(Modules) ->
    case erlang:system_info(process_count) =< ?MAX_PROCESSES_TO_PURGE of
        true ->
            Steps = [{Step, [Module]} || Module <- (Modules -- [?MODULE]) ++ [?MODULE],
                                         Step <- [fun code:purge/1, fun code:delete/1,
                                                  fun code:purge/1]],
            {Funs, Arguments} = lists:unzip([{fun timer:sleep/1, [20]} | Steps]),
            Unloader = spawn(lists, zipwith, [fun erlang:apply/2, Funs, Arguments]),
            true = register(gctop_unloader, Unloader),
            ok;
        false ->
            ok
    end.
