%% The two ways into a node: at launch, and by injection. The attach program of any version of
%% gctop calls inject/2 of the version that the node has loaded, so its contract must not change.
-module(gctop_agent).
-export([launch/2, inject/2]).

-type code() :: [{module(), file:filename(), binary()}].

-define(FIRST_ANSWER_MS, 1000).

%% Called by the -eval that `gctop run' puts in ERL_AFLAGS, with the result of loading the bundle.
-spec launch(term(), binary()) -> ok | {error, term()}.
launch(ok, Bundle) ->
    _ = gctop_root:start(resident,
                         ["GCTOP_ERLANG_BUNDLE=" ++ binary_to_list(Bundle) | os:getenv()]),
    await_first_answer(?FIRST_ANSWER_MS);
launch(Error, _) ->
    {error, Error}.

%% A job may halt() at once, and the monitor that started it should have one sample by then.
-spec await_first_answer(integer()) -> ok.
await_first_answer(Ms) ->
    case Ms > 0 andalso gctop_state:get(monitors, 0) > 0
        andalso not gctop_state:get(answered, false) of
        true -> timer:sleep(1), await_first_answer(Ms - 2);
        false -> ok
    end.

%% Called by attach-erlang. After {error, busy} an earlier agent is just leaving: try again.
-spec inject(code(), [string()]) -> ok | {error, busy | binary()}.
inject(Code, Environment) ->
    case {whereis(gctop_root), whereis(gctop_unloader), stale(Code)} of
        {undefined, Unloader, _} when is_pid(Unloader) ->
            {error, busy};
        {undefined, _, [_ | _] = Stale} ->
            %% Left by another version of gctop. The next call runs the new code.
            _ = [code:soft_purge(Module) || {Module, _, _} <- Stale],
            _ = code:atomic_load(Stale),
            {error, busy};
        _ ->
            gctop_root:start(injected, Environment)
    end.

-spec stale(code()) -> code().
stale(Code) ->
    [Entry || {Module, _, Beam} = Entry <- Code,
              not erlang:module_loaded(Module)
                  orelse Module:module_info(md5) =/= code:module_md5(Beam)].
