%% Reads a monitor's line into a poll in which every field has its type and is within its limit.
-module(gctop_poll).
-export([parse/1, default/0, by_totals/1, demand/1, selections/2, wants_rows/1]).
-export([grouped/2, other_tables/1, max_selections/0, groupings/0]).
-export_type([poll/0, selection/0, identity/0, table/0, demand/0, asked/0]).

-type table() :: atom().
-type identity() :: #{id | class | owner => binary()}.
-type selection() :: #{table := table(), group := atom(), sort := atom(),
                       by := total | growth, per := atom(), ascending := boolean(),
                       filter := binary(), only := identity(), limit := non_neg_integer(),
                       keep := [identity()]}.
-type poll() :: #{watching := boolean(), deep := boolean(), since := integer(),
                  detail := none | {table(), identity()}, select := [selection()]}.

%% How much a monitor has the agent switch on; `absent' stands for no monitor.
-type demand() :: absent | passive | watching | deep.
%% When the poll came, and until when it may wait for processes to be read.
-type asked() :: #{at_ns := integer(), until_ms := integer()}.

-define(TABLES, [heaps, locks, threads, stores, waits, holders, beam_backlogs, beam_restarts,
                 beam_allocators, beam_atom_makers]).
-define(MAX_SELECTIONS, 32).
-define(MAX_KEPT, 16).
-define(MAX_LIMIT, 10000).

-spec parse(binary()) -> {ok, poll()} | {error, binary()}.
parse(Line) ->
    case gctop_json:decode(Line) of
        {ok, #{<<"poll">> := Body}} when is_map(Body) ->
            try
                {ok, poll(Body)}
            catch
                throw:Why -> {error, iolist_to_binary(["bad poll: ", Why])}
            end;
        {ok, _} -> {error, <<"bad poll: expected {\"poll\":{...}}">>};
        error -> {error, <<"bad poll: the line is not JSON, or nests too deeply">>}
    end.

-spec default() -> poll().
default() ->
    poll(#{}).

-spec by_totals(poll()) -> poll().
by_totals(#{select := Selections} = Poll) ->
    Poll#{select := [Selection#{by := total} || Selection <- Selections]}.

-spec demand(poll()) -> demand().
demand(#{deep := true}) -> deep;
demand(#{watching := true}) -> watching;
demand(_) -> passive.

-spec selections(table(), poll()) -> [selection()].
selections(Table, #{select := Selections}) ->
    [Selection || #{table := T} = Selection <- Selections, T =:= Table].

-spec grouped(atom(), [selection()]) -> [selection()].
grouped(Grouping, Selections) ->
    [Selection || #{group := By} = Selection <- Selections, By =:= Grouping].

%% False if they ask for the table's sums alone.
-spec wants_rows([selection()]) -> boolean().
wants_rows(Selections) ->
    lists:any(fun(#{limit := Limit, keep := Keep, filter := Filter}) ->
                  Limit > 0 orelse Keep =/= [] orelse Filter =/= <<>>
              end, Selections).

-spec max_selections() -> pos_integer().
max_selections() ->
    ?MAX_SELECTIONS.

-spec groupings() -> #{table() => [atom()]}.
groupings() ->
    #{locks => [class, owner], heaps => [name, parent, application], stores => [name, owner]}.

%% The selected tables that are not the agent's own, and so may be an application's.
-spec other_tables(poll()) -> [table()].
other_tables(#{select := Selections}) ->
    lists:usort([Table || #{table := Table} <- Selections]) -- ?TABLES.

-spec poll(gctop_json:object()) -> poll().
poll(Body) ->
    Watching = not get(passive, boolean, false, Body),
    Everything = [#{<<"table">> => atom_to_binary(Table)} || Table <- ?TABLES],
    #{watching => Watching,
      deep => get(deep, boolean, false, Body) andalso Watching,
      since => get(since, integer, 0, Body),
      detail => detail(get(detail, object, #{}, Body)),
      select => lists:flatmap(fun selection/1,
                              get(select, {objects, ?MAX_SELECTIONS}, Everything, Body))}.

-spec detail(gctop_json:object()) -> none | {table(), identity()}.
detail(Object) ->
    case tables(Object) of
        [Table] -> {Table, identity([id, class, owner], Object)};
        [] -> none
    end.

%% None for a table or a grouping that a later version of the protocol may name.
-spec selection(gctop_json:object()) -> [selection()].
selection(Object) ->
    [#{table => Table,
       group => Group,
       sort => field(get(sort, string, default_sort(Table), Object)),
       by => choice(by, [total, growth], Object),
       per => field(get(per, string, none, Object)),
       ascending => get(ascending, boolean, false, Object),
       filter => gctop_text:lower(get(filter, string, <<>>, Object)),
       only => identity([class, owner], Object),
       limit => min(max(get(limit, integer, 100, Object), 0), ?MAX_LIMIT),
       keep => [identity([id, class, owner], Row)
                || Row <- get(keep, {objects, ?MAX_KEPT}, [], Object)]}
     || Table <- tables(Object), Name <- [get(group, string, <<"instance">>, Object)],
        Group <- [instance | maps:get(Table, groupings(), [])], atom_to_binary(Group) =:= Name].

-spec tables(gctop_json:object()) -> [table()].
tables(Object) ->
    [field(get(table, string, none, Object))] -- [none, unknown].

-spec default_sort(table()) -> binary().
default_sort(heaps) -> <<"heap_bytes">>;
default_sort(stores) -> <<"size_bytes">>;
default_sort(holders) -> <<"caused_wait_ns">>;
default_sort(_) -> <<"wait_ns">>.

%% Makes no atom: a name that is not an atom yet cannot be one of the agent's fields.
-spec field(binary() | none) -> atom().
field(none) -> none;
field(Name) ->
    try binary_to_existing_atom(Name) catch error:_ -> unknown end.

-spec identity([id | class | owner], gctop_json:object()) -> identity().
identity(Keys, Object) ->
    maps:from_list([{Key, Text} || Key <- Keys,
                                   Text <- [get(Key, string, none, Object)], Text =/= none]).

%% The first of the choices is the default.
-spec choice(atom(), [Choice, ...], gctop_json:object()) -> Choice when Choice :: atom().
choice(Key, Choices, Object) ->
    Names = [atom_to_binary(Choice) || Choice <- Choices],
    case lists:keyfind(get(Key, string, hd(Names), Object), 1, lists:zip(Names, Choices)) of
        {_, Choice} -> Choice;
        false -> throw([atom_to_binary(Key), " must be one of " | lists:join(", ", Names)])
    end.

-spec get(atom(), boolean | integer | string | object | {objects, pos_integer()}, term(),
          gctop_json:object()) -> term().
get(Key, Type, Default, Object) ->
    Name = atom_to_binary(Key),
    case {Type, maps:get(Name, Object, null)} of
        {_, null} -> Default;
        {boolean, Value} when is_boolean(Value) -> Value;
        {integer, Value} when is_number(Value) -> trunc(Value);
        {string, Value} when is_binary(Value) -> Value;
        {object, Value} when is_map(Value) -> Value;
        {{objects, Most}, Value} ->
            is_list(Value) andalso length(Value) =< Most andalso lists:all(fun is_map/1, Value)
                orelse throw([Name, " must be an array of at most ", integer_to_list(Most),
                              " objects"]),
            Value;
        _ -> throw([Name, " must be of the type ", atom_to_binary(Type)])
    end.
