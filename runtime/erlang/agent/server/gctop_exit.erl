%% Learns that the node is about to exit, in time for a final snapshot. halt() gives no warning.
%%
%% In an orderly stop, kernel waits for the handlers of erl_signal_server to terminate. Unlike a
%% supervisor's child or an application, a handler comes and goes without a line in the log.
-module(gctop_exit).
-behaviour(gen_event).
-export([install/0, remove/0, await_elixir/0]).
-export([init/1, handle_event/2, handle_call/2, handle_info/2, terminate/2]).

-define(ELIXIR_PAUSE_MS, 2).
-define(ELIXIR_TRIES, 2000).

%% Not supervised: the link would have OTP's own handlers log the root process's exit.
-spec install() -> ok.
install() ->
    _ = catch remove(),
    _ = catch gen_event:add_handler(erl_signal_server, ?MODULE, []),
    ok.

-spec remove() -> term().
remove() ->
    gen_event:delete_handler(erl_signal_server, ?MODULE, removed).

%% `elixir' and `mix' end in halt(), but first run the hooks of System.at_exit/1. The agent starts
%% before Elixir does, so it has to wait for the place to put one.
-spec await_elixir() -> ok.
await_elixir() ->
    _ = code:which(elixir) =/= non_existing
        andalso gctop_process:spawn(fun() -> hook_elixir(?ELIXIR_TRIES) end, [{priority, high}]),
    ok.

-spec hook_elixir(non_neg_integer()) -> ok.
hook_elixir(0) ->
    ok;
hook_elixir(Tries) ->
    case whereis(elixir_code_server) of
        undefined ->
            timer:sleep(?ELIXIR_PAUSE_MS),
            hook_elixir(Tries - 1);
        _ ->
            Hook = fun(_Status) -> gctop_root_client:finish() end,
            _ = erlang:apply(list_to_atom("Elixir.System"), at_exit, [Hook]),
            ok
    end.

-spec init([]) -> {ok, []}.
init([]) -> {ok, []}.

-spec handle_event(term(), []) -> {ok, []}.
handle_event(_, []) -> {ok, []}.

-spec handle_call(term(), []) -> {ok, ok, []}.
handle_call(_, []) -> {ok, ok, []}.

-spec handle_info(term(), []) -> {ok, []}.
handle_info(_, []) -> {ok, []}.

-spec terminate(term(), []) -> term().
terminate(stop, []) -> gctop_root_client:finish();
terminate(_, []) -> ok.
