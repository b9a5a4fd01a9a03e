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
%% GCTOP_ERLANG_BUNDLE is no setting: it is how gctop tells the agent where it is installed.
-spec set([string()]) -> ok | {error, binary()}.
set(Environment) ->
    _ = [gctop_state:put(bundle_path, Path) || "GCTOP_ERLANG_BUNDLE=" ++ Path <- Environment],
    Results = [set(Option, lists:nthtail(length(Name) + 1, Entry))
               || {_, Name, _, _, _} = Option <- table(), Entry <- Environment,
                  lists:prefix(Name ++ "=", Entry)],
    hd([Error || {error, _} = Error <- Results] ++ [ok]).

-spec set({key(), string(), integer(), integer(), integer()}, string()) -> ok | {error, binary()}.
set({Key, Name, _, Least, Most}, Value) ->
    case catch list_to_integer([C || C <- Value, C > $\s]) of
        N when is_integer(N), N >= Least, N =< Most -> gctop_state:put({option, Key}, N);
        _ -> {error,
              gctop_text:concat([Name, " must be a whole number from ", Least, " to ", Most])}
    end.

-spec get(key()) -> non_neg_integer().
get(Key) ->
    {_, _, Default, _, _} = lists:keyfind(Key, 1, table()),
    gctop_state:get({option, Key}, Default).

-spec settings() -> #{binary() => binary()}.
settings() ->
    maps:from_list([{list_to_binary(Name), integer_to_binary(get(Key))}
                    || {Key, Name, _, _, _} <- table()]).
