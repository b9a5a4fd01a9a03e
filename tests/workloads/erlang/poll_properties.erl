%% Seeded properties of the agent's JSON and poll parser. Each returns ok, or what broke it.
-module(poll_properties).
-export([round_trip/2, mutations/2, shapes/2]).

%% What is encoded decodes to itself.
round_trip(Seed, Count) ->
    check(Seed, Count, fun() -> value(4) end,
          fun(Value) -> json(decode, json(encode, Value)) =:= {ok, Value} end).

%% A damaged poll is read or refused, and makes no atom.
mutations(Seed, Count) ->
    check(Seed, Count, fun() -> mutate(json(encode, poll(0)), rand:uniform(4)) end,
          fun is_handled/1).

%% So is one whose fields have the wrong types; and a sound one is always read.
shapes(Seed, Count) ->
    case check(Seed, Count, fun() -> json(encode, poll(0.1)) end, fun is_handled/1) of
        ok -> check(Seed, Count, fun() -> json(encode, poll(0)) end,
                    fun(Line) -> element(1, parse(Line)) =:= ok end);
        Failure -> Failure
    end.

json(Function, Argument) -> apply(gctop_json, Function, [Argument]).
parse(Line) -> apply(gctop_poll, parse, [Line]).

check(Seed, Count, Generate, Holds) ->
    _ = rand:seed(exsss, Seed),
    hd([{failed, Case}
        || _ <- lists:seq(1, Count), Case <- [Generate()], (catch Holds(Case)) =/= true]
       ++ [ok]).

is_handled(Line) ->
    Atoms = erlang:system_info(atom_count),
    Handled = case parse(Line) of
                  {ok, #{select := Selections}} ->
                      length(Selections) =< 32 andalso lists:all(fun is_bounded/1, Selections);
                  {error, <<"bad poll: ", _/bits>>} ->
                      true
              end,
    Handled andalso erlang:system_info(atom_count) =:= Atoms.

is_bounded(#{limit := Limit, keep := Keep, filter := Filter, sort := Sort}) ->
    is_integer(Limit) andalso Limit >= 0 andalso Limit =< 10000 andalso length(Keep) =< 16
        andalso is_atom(Sort) andalso unicode:characters_to_binary(Filter) =:= Filter.

pick(Choices) -> lists:nth(rand:uniform(length(Choices)), Choices).
some(Most, Generate) -> [Generate() || _ <- lists:seq(2, rand:uniform(Most + 1))].

text() ->
    Char = fun() -> pick([rand:uniform(128) - 1, $", $\\, 16#e9, 16#2028, 16#1f600]) end,
    unicode:characters_to_binary(some(12, Char)).

value(0) ->
    pick([true, false, null, text(), rand:uniform(1 bsl 64) - (1 bsl 63),
          rand:normal() * math:pow(10, rand:uniform(600) - 300)]);
value(Depth) ->
    case rand:uniform(3) of
        1 -> some(4, fun() -> value(Depth - 1) end);
        2 -> maps:from_list(some(4, fun() -> {text(), value(Depth - 1)} end));
        3 -> value(0)
    end.

%% Each member is there or not, and has any value at all with the chance given.
object(Wrong, Members) ->
    maps:from_list([{Key, case rand:uniform() < Wrong of true -> value(2); false -> Value end}
                    || {Key, Value} <- Members, rand:uniform(4) > 1]).

poll(Wrong) ->
    Table = fun() -> {table, pick([heaps, locks, threads, stores, waits, later])} end,
    Row = fun() -> object(Wrong, [Table(), {id, text()}, {class, text()}, {owner, text()}]) end,
    Selection = fun() ->
        object(Wrong, [Table(), {group, pick([instance, class, owner])}, {per, text()},
                       {sort, pick([heap_bytes, text()])}, {by, pick([total, growth])},
                       {ascending, true}, {filter, text()}, {limit, rand:uniform(30000) - 10000},
                       {keep, some(2, Row)}])
    end,
    #{poll => object(Wrong, [{passive, false}, {deep, true}, {since, rand:uniform(99)},
                             {detail, Row()}, {select, some(3, Selection)}])}.

mutate(Line, 0) ->
    Line;
mutate(Line, Count) ->
    {Head, Tail} = split_binary(Line, rand:uniform(byte_size(Line) + 1) - 1),
    Rest = binary:part(Tail, byte_size(Tail), -max(0, byte_size(Tail) - rand:uniform(3) + 1)),
    Insert = pick([<<>>, rand:bytes(1), <<"\\ud800">>, <<"\\u">>, <<"1e999">>, <<"-">>, <<"\"">>,
                   binary:copy(<<"[">>, 50), binary:copy(<<"9">>, 100), Tail]),
    mutate(<<Head/binary, Insert/binary, Rest/binary>>, Count - 1).
