%% The lock tables of a snapshot, or why there are none.
-module(gctop_locks).
-export([table/2, detail/1]).

-spec table([gctop_poll:selection()], integer()) -> {gctop_json:object(), gctop_json:object()}.
table(Selections, AskedNs) ->
    case {gctop_lcnt:is_counting(), gctop_lcnt:is_too_large(),
          gctop_state:get(about_locks, none)} of
        {false, _, _} ->
            {#{}, #{note => gctop_lcnt:how_to_count()}};
        {true, true, _} ->
            {#{}, #{needs_deep => true,
                    note => <<"This node is too large to read all its locks. Deep probes read the "
                              "others, by taking process locks out of the VM's mask meanwhile.">>}};
        {true, false, none} ->
            {#{}, #{note => <<"The lock counters have not been read yet.">>}};
        {true, false, About} ->
            counted(Selections, gctop_rank:take_age(About, AskedNs))
    end.

-spec counted([gctop_poll:selection()], {integer() | undefined, gctop_json:object()}) ->
          {gctop_json:object(), gctop_json:object()}.
counted(Selections, {Age, About}) ->
    Classes = gctop_state:get(lock_classes, []),
    {Locks, MatchedLocks} =
        select(locks, [class, id], [S || #{group := instance} = S <- Selections]),
    {Owners, MatchedOwners} =
        select(lock_owners, [owner], [S || #{group := owner} = S <- Selections]),
    Send = fun(Rows) -> gctop_rank:aged([maps:remove(sites, Row) || Row <- Rows], Age) end,
    {#{locks => Send(Locks),
       lock_classes => if Selections =/= [] -> Send(Classes); true -> undefined end,
       lock_owners => case lists:any(fun(#{group := Group}) -> Group =:= owner end, Selections) of
                          true -> Send(Owners);
                          false -> undefined
                      end},
     About#{age_ns => Age, lower_bound => true, note => note(),
            matched => if MatchedLocks =:= undefined -> MatchedOwners; true -> MatchedLocks end,
            sums => gctop_rank:sums(Classes, [tries, collisions, wait_ns])}}.

-spec select(atom(), [atom()], [gctop_poll:selection()]) ->
          {[gctop_rank:row()], integer() | undefined}.
select(Table, Identity, Selections) ->
    case gctop_poll:wants_rows(Selections) of
        true -> gctop_rank:select(gctop_state:get(Table, []), Identity, Selections);
        false -> {[], undefined}
    end.

-spec note() -> binary() | undefined.
note() ->
    case [atom_to_binary(Category) || Category <- [process, io, db, scheduler, allocator, generic,
                                                   distribution] -- gctop_lcnt:mask()] of
        [] -> undefined;
        Missing -> iolist_to_binary(["Out of the VM's mask, and not counted now: ",
                                     lists:join(", ", Missing), " locks."])
    end.

-spec detail(gctop_poll:identity()) -> gctop_json:object() | undefined.
detail(Identity) ->
    {Table, Fields} = case Identity of
                          #{id := _} -> {locks, [class, id]};
                          #{class := _} -> {lock_classes, [class]};
                          _ -> {lock_owners, [owner]}
                      end,
    Wanted = maps:with(Fields, Identity),
    hd([#{sites => maps:get(sites, Row, []),
          fields => #{locks => gctop_text:term(map_get(instances, Row)),
                      hottest => maps:get('beam.hottest', Row, undefined),
                      write_concurrency => maps:get('beam.write_concurrency', Row, undefined)}}
        || Row <- gctop_state:get(Table, []), maps:with(Fields, Row) =:= Wanted] ++ [undefined]).
