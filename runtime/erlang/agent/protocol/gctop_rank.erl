%% Applies a poll's selections to a table whose rows are all at hand.
-module(gctop_rank).
-export([table/2, select/3, matching/2, matcher/1, top/2]).
-export([sums/2, trim/1, aged/2, take_age/2]).
-export_type([row/0, table/0]).

-type row() :: #{atom() => gctop_json:value()}.
%% A table of a snapshot: its name, its rows and its `about'.
-type table() :: {atom(), gctop_json:value(), gctop_json:object() | undefined}.

%% The selected rows of a table that is identified by `id', and the counts for its `about'.
-spec table([row()], [gctop_poll:selection()]) -> {[row()], gctop_json:object()}.
table(All, Selections) ->
    {Rows, Matched} = select(All, [id], Selections),
    {Rows, #{population => length(All), matched => Matched}}.

%% The union of the selections, in which `Identity' tells rows apart, and how many rows passed
%% the filter if there is one.
-spec select([row()], [atom()], [gctop_poll:selection()]) -> {[row()], integer() | undefined}.
select(Rows, Identity, Selections) ->
    Matching = [{Selection, matching(Rows, Selection)} || Selection <- Selections],
    Kept = [[maps:get(Field, Keep, none) || Field <- Identity]
            || #{keep := Keeps} <- Selections, Keep <- Keeps],
    Key = fun(Row) -> [map_get(Field, Row) || Field <- Identity] end,
    Union = lists:append([top(Passed, Selection) || {Selection, Passed} <- Matching])
        ++ [Row || Kept =/= [], Row <- Rows, lists:member(Key(Row), Kept)],
    Matched = [length(Passed) || {#{filter := Filter, only := Only}, Passed} <- Matching,
                                 Filter =/= <<>> orelse Only =/= #{}],
    {lists:uniq(Key, Union), hd(Matched ++ [undefined])}.

-spec matching([row()], gctop_poll:selection()) -> [row()].
matching(Rows, #{filter := <<>>, only := Only}) when Only =:= #{} ->
    Rows;
matching(Rows, #{filter := <<>>, only := Only}) ->
    Fields = maps:keys(Only),
    [Row || Row <- Rows, maps:with(Fields, Row) =:= Only];
matching(Rows, #{filter := Filter} = Selection) ->
    Has = matcher(Filter),
    [Row || Row <- matching(Rows, Selection#{filter := <<>>}), lists:any(Has, maps:values(Row))].

%% Tells whether a value is a text that has the filter, which is in lower case.
-spec matcher(binary()) -> fun((term()) -> boolean()).
matcher(Filter) ->
    Pattern = binary:compile_pattern(Filter),
    fun(Value) ->
        is_binary(Value) andalso binary:match(gctop_text:lower(Value), Pattern) =/= nomatch
    end.

%% Equal rows stay in their order, and those that lack the field come last either way.
-spec top([row()], gctop_poll:selection()) -> [row()].
top(_, #{limit := 0}) ->
    [];
top(Rows, #{limit := Limit, ascending := Ascending} = Selection) ->
    {Lacking, Keyed} = lists:partition(fun({Key, _}) -> Key =:= none end,
                                       [{key(Row, Selection), Row} || Row <- Rows]),
    Sorted = case Ascending of
                 true -> lists:keysort(1, Keyed);
                 false -> lists:reverse(lists:keysort(1, lists:reverse(Keyed)))
             end,
    [Row || {_, Row} <- lists:sublist(Sorted ++ Lacking, Limit)].

-spec key(row(), gctop_poll:selection()) -> term().
key(Row, #{sort := Field, per := Per, by := By}) ->
    case {value(Row, Field, Per), By, Row} of
        {none, _, _} -> none;
        {Total, growth, #{growth := Growth}} when is_map(Growth) ->
            {case value(Growth, Field, Per) of none -> 0; Grown -> Grown end, Total};
        {Total, _, _} -> {0, Total}
    end.

-spec value(gctop_json:object(), atom(), atom()) -> term().
value(Row, Field, none) ->
    case Row of
        #{Field := Value} when Value =/= undefined -> Value;
        _ -> none
    end;
value(Row, Field, Per) ->
    case Row of
        #{Field := A, Per := B} when is_number(A), is_number(B), B > 0 -> A / B;
        _ -> none
    end.

-spec sums([row()], [atom()]) -> row().
sums(Rows, Fields) ->
    maps:from_list([{Field, lists:sum([N || #{Field := N} <- Rows, is_number(N)])}
                    || Rows =/= [], Field <- Fields]).

%% A histogram without its trailing zeros.
-spec trim(tuple()) -> [integer()].
trim(Hist) ->
    lists:reverse(lists:dropwhile(fun(N) -> N =:= 0 end, lists:reverse(tuple_to_list(Hist)))).

-spec aged([row()], integer() | undefined) -> [row()].
aged(Rows, undefined) -> Rows;
aged(Rows, AgeNs) -> [Row#{age_ns => AgeNs} || Row <- Rows].

%% Takes `at_ns' out of what a sampler published. It has an age if it was not read for this poll.
-spec take_age(map(), integer()) -> {integer() | undefined, map()}.
take_age(Published, AskedNs) ->
    case maps:take(at_ns, Published) of
        {At, Rest} when At < AskedNs -> {gctop_units:now_ns() - At, Rest};
        {_, Rest} -> {undefined, Rest};
        error -> {undefined, Published}
    end.
