%% Tables that an application declares, under the key gctop_tables of its environment. It needs no
%% module of gctop's, and so runs the same with and without the agent.
-module(gctop_own_tables).
-behaviour(gctop_sampler).
-export([init/0, sample/1, declared/0, tables/2]).

%% A monitor takes eight declared tables, and the agent has four of its own.
-define(MAX_TABLES, 4).
-define(MAX_ROWS, 10000).

-type declaration() :: #{name := atom(), rows := term(), columns := [map()], atom() => term()}.

%% The sound ones. A script, which is no application, can set them for `gctop'.
-spec declared() -> [declaration()].
declared() ->
    Applications =
        lists:usort([gctop | [Name || {Name, _, _} <- application:loaded_applications()]]),
    Sound = [Table#{columns => Columns}
             || Application <- Applications,
                {ok, Tables} <- [application:get_env(Application, gctop_tables)],
                length(Tables) > 0,
                #{name := Name, rows := _} = Table <- Tables, is_atom(Name), not is_taken(Name),
                All <- [maps:get(columns, Table, [])], length(All) >= 0,
                Columns <- [[Column || #{key := Key} = Column <- All, is_atom(Key)]]],
    lists:sublist(lists:uniq(fun(#{name := Name}) -> Name end, Sound), ?MAX_TABLES).

%% A name has the application's prefix, which no key of a snapshot has but these.
-spec is_taken(atom()) -> boolean().
is_taken(Name) ->
    case binary:split(atom_to_binary(Name), <<"_">>) of
        [Prefix, _] -> lists:member(Prefix, [<<"beam">>, <<"heaps">>, <<"stores">>, <<"lock">>,
                                             <<"uptime">>, <<"memory">>]);
        [_] -> true
    end.

-spec init() -> {pos_integer(), [term()], none}.
init() ->
    {2, [{fullsweep_after, 0}], none}.

-spec sample(none) -> {elapsed, none}.
sample(none) ->
    _ = [gctop_state:put({own_table, Name}, read(Table)) || #{name := Name} = Table <- declared()],
    {elapsed, none}.

-spec read(declaration()) -> {[gctop_rank:row()], map()}.
read(#{rows := Source, columns := Columns}) ->
    Keys = [name | [Key || #{key := Key} <- Columns]],
    try
        All = case Source of
                  {Module, Function, Arguments} -> apply(Module, Function, Arguments);
                  _ -> Source()
              end,
        Rows = [row(Row, Keys) || Row <- lists:sublist(All, ?MAX_ROWS)],
        {lists:uniq(fun(#{id := Id}) -> Id end, Rows),
         #{at_ns => gctop_units:now_ns(),
           dropped => if length(All) > ?MAX_ROWS -> length(All) - ?MAX_ROWS; true -> undefined end}}
    catch
        _:Reason:Stack ->
            {[], #{note => gctop_text:concat(["The application's rows failed: ",
                                              gctop_text:failure(Reason, Stack)])}}
    end.

%% Only the declared keys leave the node.
-spec row(map(), [atom()]) -> gctop_rank:row().
row(Row, Keys) ->
    Cells = maps:map(fun(_, Value) -> cell(Value) end, maps:with(Keys, Row)),
    Cells#{id => gctop_text:prose(map_get(id, Row))}.

-spec cell(term()) -> gctop_json:value().
cell(Number) when is_float(Number); is_integer(Number), abs(Number) < 1 bsl 63 -> Number;
cell(undefined) -> undefined;
cell(Other) -> gctop_text:prose(Other).

-spec tables(gctop_poll:poll(), integer()) -> [gctop_rank:table()].
tables(Poll, AskedNs) ->
    [begin
         {Age, About} = gctop_rank:take_age(Published, AskedNs),
         {Rows, Counts} = gctop_rank:table(All, gctop_poll:selections(Name, Poll)),
         {Name, gctop_rank:aged(Rows, Age), maps:merge(Counts, About#{age_ns => Age})}
     end || Name <- gctop_poll:other_tables(Poll),
            {All, Published} <- [gctop_state:get({own_table, Name}, none)]].
