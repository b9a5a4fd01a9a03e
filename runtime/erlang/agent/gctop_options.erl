%% The agent's own settings, which come from the environment of the node or of the monitor.
-module(gctop_options).
-export([set/1, get/1, settings/0]).
-compile({no_auto_import, [get/1]}).

-type key() :: sweep_percent | trace_rate.

%% Key, variable, default, least, most.
-spec table() -> [{key(), string(), integer(), integer(), integer()}, ...].
table() ->
    [{sweep_percent, "GCTOP_ERLANG_SWEEP_PERCENT", 5, 1, 100},
     {trace_rate, "GCTOP_ERLANG_TRACE_RATE", 1000, 0, 100000}].

%% From "NAME=VALUE" strings. A bad value leaves its option as it was, and is named in the result.
-spec set([string()]) -> ok | {error, binary()}.
set(Environment) ->
    Results = [set(Option, lists:nthtail(length(Name) + 1, Entry))
               || {_, Name, _, _, _} = Option <- table(), Entry <- Environment,
                  lists:prefix(Name ++ "=", Entry)],
    hd([Error || {error, _} = Error <- Results] ++ [ok]).

-spec set({key(), string(), integer(), integer(), integer()}, string()) -> ok | {error, binary()}.
set({Key, Name, _, Least, Most}, Value) ->
    case catch list_to_integer([C || C <- Value, C > $\s]) of
        N when is_integer(N), N >= Least, N =< Most -> gctop_board:put({option, Key}, N);
        _ -> {error,
              gctop_text:format("~s must be a whole number from ~b to ~b", [Name, Least, Most])}
    end.

-spec get(key()) -> non_neg_integer().
get(Key) ->
    {_, _, Default, _, _} = lists:keyfind(Key, 1, table()),
    gctop_board:get({option, Key}, Default).

-spec settings() -> #{binary() => binary()}.
settings() ->
    maps:from_list([{list_to_binary(Name), integer_to_binary(get(Key))}
                    || {Key, Name, _, _, _} <- table()]).
