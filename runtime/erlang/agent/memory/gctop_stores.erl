%% The ETS tables, each and added up by name and by owner. Reading one takes its lock, so this too
%% is a sampler.
-module(gctop_stores).
-behaviour(gctop_sampler).
-export([init/0, sample/1, tables/2, detail/1, binary_bytes/0]).

-define(MAX_ROWS, 20000).
-define(SUMMED, [size_bytes, entries, 'beam.binary_bytes']).
-define(GROUPINGS, [{name, stores_by_name}, {owner, stores_by_owner}]).
-define(NS_PER_TABLE, 10000).
-define(NS_PER_KEY, 1000).
-define(MAX_AGE_NS, 60000000000).

-spec init() -> {pos_integer(), [term()], gctop_store_binaries:known()}.
init() ->
    {2, [{min_heap_size, 10000}, {fullsweep_after, 0}], #{}}.

-spec sample(gctop_store_binaries:known()) ->
          {{at_most, integer()}, gctop_store_binaries:known()}.
sample(Earlier) ->
    Infos = [{Table, Info} || Table <- ets:all(), List <- [ets:info(Table)], is_list(List),
                              #{owner := Owner} = Info <- [maps:from_list(List)],
                              not gctop_process:is_own(Owner)],
    {Binaries, Keys} =
        gctop_store_binaries:update([{Table, Size} || {Table, #{size := Size}} <- Infos], Earlier),
    Owners = maps:from_list([{Pid, owner(Pid)}
                             || Pid <- lists:usort([Owner || {_, #{owner := Owner}} <- Infos])]),
    Members = [{row(Table, Info, Name, Binaries), Role}
               || {Table, #{owner := Pid} = Info} <- Infos, {Name, Role} <- [map_get(Pid, Owners)]],
    publish(Members, map_size(Binaries)),
    {{at_most, Keys * ?NS_PER_KEY + length(Members) * ?NS_PER_TABLE}, Binaries}.

%% Each table's row comes with its owner's group. `Measured' of them have their binaries known.
-spec publish([{gctop_rank:row(), binary()}], integer()) -> ok.
publish(Members, Measured) ->
    Rows = [Row || {Row, _} <- Members],
    Count = length(Rows),
    ByName = [{Name, Row, Role} || {#{name := Name} = Row, Role} <- Members],
    gctop_state:put(stores, largest(Rows)),
    gctop_state:put(stores_by_name, groups(ByName, owner)),
    gctop_state:put(stores_by_owner,
                    groups([{Role, Row, Name} || {Name, Row, Role} <- ByName], 'beam.largest')),
    gctop_state:put(about_stores,
                    #{at_ns => gctop_units:now_ns(), population => Count,
                      dropped => if Count > ?MAX_ROWS -> Count - ?MAX_ROWS; true -> undefined end,
                      covers => #{'beam.binary_bytes' => coverage(Measured, Count)},
                      sums => gctop_rank:sums(Rows, ?SUMMED)}).

-spec coverage(integer(), integer()) -> binary().
coverage(All, All) -> <<"estimated">>;
coverage(Read, All) -> gctop_text:concat(["estimated, in ", Read, " of ", All, " tables"]).

-spec largest([gctop_rank:row()]) -> [gctop_rank:row()].
largest(Rows) when length(Rows) =< ?MAX_ROWS ->
    Rows;
largest(Rows) ->
    lists:sublist(lists:sort(fun(#{size_bytes := A}, #{size_bytes := B}) -> A >= B end, Rows),
                  ?MAX_ROWS).

-spec row(ets:table(), map(), binary(), gctop_store_binaries:known()) -> gctop_rank:row().
row(Table, #{name := Name, memory := Words, size := Entries, type := Type, protection := Protection,
             write_concurrency := Writes, read_concurrency := Reads}, Owner, Binaries) ->
    #{id => gctop_text:literal(Table), name => gctop_text:term(Name), owner => Owner,
      size_bytes => gctop_units:bytes(Words), entries => Entries,
      'beam.binary_bytes' => case Binaries of
                                 #{Table := {_, _, Bytes}} -> Bytes;
                                 _ -> undefined
                             end,
      'beam.type' => atom_to_binary(Type), 'beam.protection' => atom_to_binary(Protection),
      'beam.write_concurrency' => atom_to_binary(Writes),
      'beam.read_concurrency' => atom_to_binary(Reads)}.

%% What its tables' rows call it, and the group that they count in.
-spec owner(pid()) -> {binary(), binary()}.
owner(Pid) ->
    case process_info(Pid, registered_name) of
        {registered_name, Name} ->
            {gctop_text:term(Name), gctop_text:term(Name)};
        _ ->
            gctop_names:ensure(names, Pid),
            {gctop_text:term(Pid),
             case gctop_names:role(Pid) of unread -> <<"(not named yet)">>; Role -> Role end}
    end.

%% Each member has its group, its row, and a text that the group takes from its largest member.
-spec groups([{binary(), gctop_rank:row(), binary()}], atom()) -> [gctop_rank:row()].
groups(Members, Field) ->
    ById = maps:groups_from_list(fun({Id, _, _}) -> Id end, Members),
    largest([group(Id, Some, Field) || {Id, Some} <- maps:to_list(ById)]).

-spec group(binary(), [{binary(), gctop_rank:row(), binary()}], atom()) -> gctop_rank:row().
group(Id, Members, Field) ->
    {_, Text} = lists:max([{Bytes, Its} || {_, #{size_bytes := Bytes}, Its} <- Members]),
    Sums = gctop_rank:sums([Row || {_, Row, _} <- Members], ?SUMMED),
    Sums#{id => Id, name => Id, members => length(Members), Field => Text}.

-spec tables([gctop_poll:selection()], integer()) -> [gctop_rank:table()].
tables(Selections, AskedNs) ->
    {Age, About} = gctop_rank:take_age(gctop_state:get(about_stores, #{}), AskedNs),
    Note = case About =:= #{} andalso Selections =/= [] of
               true -> <<"The tables have not been read yet.">>;
               false -> undefined
           end,
    Common = #{age_ns => Age, note => Note},
    Whole = maps:merge(About, Common#{title => <<"ETS tables">>}),
    [table(stores, gctop_poll:grouped(instance, Selections), Whole)
     | [table(Table, Its, Common) || {Grouping, Table} <- ?GROUPINGS,
                                     Its <- [gctop_poll:grouped(Grouping, Selections)],
                                     Its =/= []]].

-spec table(atom(), [gctop_poll:selection()], map()) -> gctop_rank:table().
table(Table, Selections, #{age_ns := Age} = About) ->
    case gctop_poll:wants_rows(Selections) of
        true ->
            {Rows, Counts} = gctop_rank:table(gctop_state:get(Table, []), Selections),
            {Table, gctop_rank:aged(Rows, Age), maps:merge(Counts, About)};
        false ->
            {Table, [], About}
    end.

%% Of all tables, if they have been read lately.
-spec binary_bytes() -> integer() | undefined.
binary_bytes() ->
    Oldest = gctop_units:now_ns() - ?MAX_AGE_NS,
    case gctop_state:get(about_stores, #{}) of
        #{at_ns := At, sums := #{'beam.binary_bytes' := Bytes}} when At > Oldest -> Bytes;
        _ -> undefined
    end.

-spec detail(gctop_poll:identity()) -> gctop_json:object() | undefined.
detail(Identity) ->
    hd([#{fields => #{type => Type, protection => Protection, write_concurrency => Writes,
                      read_concurrency => Reads}}
        || #{id := Id, 'beam.type' := Type, 'beam.protection' := Protection,
             'beam.write_concurrency' := Writes, 'beam.read_concurrency' := Reads}
               <- gctop_state:get(stores, []),
           Id =:= maps:get(id, Identity, none)] ++ [undefined]).
