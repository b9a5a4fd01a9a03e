%% The lock tables of a snapshot: called servers, and the VM's own locks where it counts them.
-module(gctop_locks).
-export([tables/2, detail/1]).

-spec tables([gctop_poll:selection()], integer()) -> [gctop_rank:table()].
tables(Selections, AskedNs) ->
    case {vm_locks(), gctop_waits:servers()} of
        {{none, Why}, none} ->
            [{locks, undefined, Why}];
        {{none, #{note := Note} = Why}, {Locks, Classes, About}} ->
            Both = Why#{note := <<"Servers that others wait for, by sample. ", Note/binary>>},
            %% On a counting VM the table's clock is that of its counters, once they are read.
            Clocked = maps:without([counted_ns || gctop_lcnt:is_counting()], About),
            tables(Selections, {Locks, Classes, []},
                   maps:merge(Clocked#{population => length(Locks)}, Both), AskedNs);
        {{counted, #{population := Count} = About}, Servers} ->
            {Locks, Classes, _} = if Servers =:= none -> {[], [], none}; true -> Servers end,
            WantsRows = gctop_poll:wants_rows(Selections),
            Wanted = fun(Table) -> [Row || WantsRows, Row <- gctop_state:get(Table, [])] end,
            Counted = gctop_state:get(lock_classes, []),
            Taken = [Class || #{class := Class} <- Counted],
            Apart = [Row || #{class := Class} = Row <- Classes, not lists:member(Class, Taken)],
            tables(Selections, {Locks ++ Wanted(locks), Apart ++ Counted, Wanted(lock_owners)},
                   About#{population := Count + length(Locks), lower_bound => true,
                          note => mask_note()},
                   AskedNs)
    end.

%% The `about' of the VM's counters, or why there are none.
-spec vm_locks() -> {counted | none, map()}.
vm_locks() ->
    case {gctop_lcnt:is_counting(), gctop_lcnt:is_too_large(),
          gctop_state:get(about_locks, none)} of
        {false, _, _} ->
            {none, #{note => gctop_lcnt:how_to_count()}};
        {true, true, _} ->
            {none, #{needs_deep => true,
                     note => <<"This node is too large to read all its locks. Deep probes read the "
                               "others, by taking process locks out of the VM's mask "
                               "meanwhile.">>}};
        {true, false, none} ->
            {none, #{note => <<"The lock counters have not been read yet.">>}};
        {true, false, About} ->
            {counted, About}
    end.

-spec tables([gctop_poll:selection()], {[gctop_rank:row()], [gctop_rank:row()], [gctop_rank:row()]},
             map(), integer()) -> [gctop_rank:table()].
tables(Selections, {AllLocks, Classes, AllOwners}, Published, AskedNs) ->
    {Age, About} = gctop_rank:take_age(Published, AskedNs),
    By = fun(Grouping) -> gctop_poll:grouped(Grouping, Selections) end,
    {Locks, MatchedLocks} = gctop_rank:select(AllLocks, [class, id], By(instance)),
    {Owners, MatchedOwners} = gctop_rank:select(AllOwners, [owner], By(owner)),
    Send = fun(Rows) -> gctop_rank:aged([maps:remove(sites, Row) || Row <- Rows], Age) end,
    Counters = [wait_ns | [Field || is_map_key(lower_bound, About), Field <- [tries, collisions]]],
    [{locks, Send(Locks),
      About#{age_ns => Age, sums => maps:merge(#{wait_ns => 0}, gctop_rank:sums(Classes, Counters)),
             matched => if MatchedLocks =:= undefined -> MatchedOwners; true -> MatchedLocks end,
             covers => if Counters =:= [wait_ns] -> #{wait_ns => <<"calls to servers">>};
                          true -> undefined
                       end}}]
        ++ [{lock_classes, Send(Classes), undefined} || Selections =/= []]
        ++ [{lock_owners, Send(Owners), undefined} || By(owner) =/= []].

-spec mask_note() -> binary() | undefined.
mask_note() ->
    case [process, io, db, scheduler, allocator, generic, distribution] -- gctop_lcnt:mask() of
        [] -> undefined;
        Missing -> gctop_text:concat(["Out of the VM's mask, and not counted now: ",
                                      gctop_text:join(lists:map(fun atom_to_binary/1, Missing)),
                                      " locks."])
    end.

-spec detail(gctop_poll:identity()) -> gctop_json:object() | undefined.
detail(Identity) ->
    {Tables, Fields} = case Identity of
                           #{id := _} -> {[server_locks, locks], [class, id]};
                           #{class := _} -> {[server_classes, lock_classes], [class]};
                           _ -> {[lock_owners], [owner]}
                       end,
    Wanted = maps:with(Fields, Identity),
    hd([describe(Row) || Table <- Tables, Row <- gctop_state:get(Table, []),
                         maps:with(Fields, Row) =:= Wanted] ++ [undefined]).

-spec describe(gctop_rank:row()) -> gctop_json:object().
describe(#{kind := <<"server">>, class := Class, 'beam.doing' := Doing} = Row) ->
    Id = maps:get(id, Row, any),
    #{fields => #{doing => Doing, calls => map_get('beam.calls', Row)},
      stack => hd([Stack || #{lock_class := Its, lock_id := ItsId, site := Site, stack := Stack}
                                <- gctop_state:get(holders, []),
                            Its =:= Class, Site =:= Doing, Id =:= any orelse Id =:= ItsId]
                  ++ [undefined])};
describe(Row) ->
    #{sites => maps:get(sites, Row, []),
      fields => #{locks => gctop_text:term(map_get(instances, Row)),
                  hottest => maps:get('beam.hottest', Row, undefined),
                  write_concurrency => maps:get('beam.write_concurrency', Row, undefined)}}.
