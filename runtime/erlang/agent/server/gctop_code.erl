%% Loads the library modules that the agent needs, and unloads the agent's own.
-module(gctop_code).
-export([load_library/0, unload/0]).

%% What the agent calls that a node may not have loaded. Once the node is out of descriptors,
%% loading would fail, and the code server would log an error for each folder on its path.
-define(LIBRARY,
        [application, binary, erl_posix_msg, maps, math, proplists, queue, timer, unicode]).
%% Purging one module visits every process twice, at about 4.5 µs in all. Above this many
%% processes, the agent's code is cheaper to leave, inert, for the next attach.
-define(MAX_PROCESSES_TO_PURGE, 2000).

-spec load_library() -> ok.
load_library() ->
    _ = code:ensure_modules_loaded([erts_debug || gctop_lcnt:is_counting()]
                                   ++ [trace || gctop_tracing:has_sessions()] ++ ?LIBRARY),
    ok.

%% Also unloads what another version of gctop has left: every bundle has the file name "gctop".
%% Code cannot purge itself, so a process that runs only stdlib does it. gctop_agent goes last:
%% while it is loaded, attach-erlang asks it before loading anything.
-spec unload() -> ok.
unload() ->
    case erlang:system_info(process_count) =< ?MAX_PROCESSES_TO_PURGE of
        true ->
            Modules = [Module || {Module, "gctop"} <- code:all_loaded(), Module =/= gctop_agent],
            Steps = [{Step, [Module]} || Module <- Modules ++ [gctop_agent],
                                         Step <- [fun code:purge/1, fun code:delete/1,
                                                  fun code:purge/1]],
            {Funs, Arguments} = lists:unzip([{fun timer:sleep/1, [20]} | Steps]),
            Unloader = spawn(lists, zipwith, [fun erlang:apply/2, Funs, Arguments]),
            true = register(gctop_unloader, Unloader),
            ok;
        false ->
            ok
    end.
