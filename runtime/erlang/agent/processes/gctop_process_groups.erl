%% All processes, added up by initial call, by parent and by application.
-module(gctop_process_groups).
-export([publish/4, clear/0, tables/1, progress/1]).
-export_type([counters/0]).
-include("gctop_process_table.hrl").

-type grouping() :: name | parent | application.
%% The reductions of each group, which must not fall when a member ends.
-type counters() :: #{{grouping(), binary()} => integer()}.
%% Its sums, and its largest kind with the number of members of that.
-type group() :: {#sums{}, {integer(), gctop_kinds:kind()}}.

-define(GROUPINGS, [{name, heaps_by_name, 1}, {parent, heaps_by_parent, 2},
                    {application, heaps_by_application, 3}]).

%% After a sweep. `WindowNs' is the time since the one before, or 0.
-spec publish(#{gctop_kinds:id() => #sums{}}, integer(), integer(), counters()) -> counters().
publish(SumsByKind, AtNs, WindowNs, Counters) ->
    Kinds = [{Kind, Sums} || {Kind, Id} <- gctop_kinds:all(), #{Id := Sums} <- [SumsByKind]],
    lists:foldl(fun({Grouping, Table, Element}, Earlier) ->
                    {Groups, Next} = count(Grouping, add_up(Element, Kinds), Earlier),
                    gctop_state:put(Table, {AtNs, WindowNs, Groups}),
                    Next
                end, Counters, ?GROUPINGS).

-spec clear() -> ok.
clear() ->
    lists:foreach(fun({_, Table, _}) -> gctop_state:put(Table, none) end, ?GROUPINGS).

-spec add_up(pos_integer(), [{gctop_kinds:kind(), #sums{}}]) -> #{binary() => group()}.
add_up(Element, Kinds) ->
    lists:foldl(fun({Kind, #sums{members = Members} = Sums}, Groups) ->
                    Add = fun({Earlier, Largest}) ->
                              {gctop_process_table:add(Earlier, Sums),
                               max(Largest, {Members, Kind})}
                          end,
                    maps:update_with(text(element(Element, Kind)), Add, {Sums, {Members, Kind}},
                                     Groups)
                end, #{}, Kinds).

-spec text(binary() | unread) -> binary().
text(unread) -> <<"(not named yet)">>;
text(Name) -> Name.

-spec count(grouping(), #{binary() => group()}, counters()) -> {[{binary(), group()}], counters()}.
count(Grouping, Groups, Counters) ->
    lists:mapfoldl(fun({Id, {#sums{reductions = Live, grown = Grown} = Sums, Largest}}, Acc) ->
                       Total = max(Live, maps:get({Grouping, Id}, Acc, 0) + Grown),
                       {{Id, {Sums#sums{reductions = Total}, Largest}},
                        Acc#{{Grouping, Id} => Total}}
                   end, Counters, maps:to_list(Groups)).

-spec tables([gctop_poll:selection()]) -> [gctop_rank:table()].
tables(Selections) ->
    [table(Table, Grouping, Its)
     || {Grouping, Table, _} <- ?GROUPINGS,
        Its <- [gctop_poll:grouped(Grouping, Selections)], Its =/= []].

%% A member that is named late brings its past reductions along. With an age, a row's rates come
%% from its growth alone, which leaves those out.
-spec table(atom(), grouping(), [gctop_poll:selection()]) -> gctop_rank:table().
table(Table, Grouping, Selections) ->
    case gctop_state:get(Table, none) of
        {At, Window, Groups} ->
            {Rows, About} =
                gctop_rank:table([row(Grouping, Group, Window) || Group <- Groups], Selections),
            IsPartial = lists:keymember(text(unread), 1, Groups),
            Note = if IsPartial -> progress(false); true -> undefined end,
            {Table, gctop_rank:aged(Rows, gctop_units:now_ns() - At), About#{note => Note}};
        none ->
            {Table, [], #{note => <<"The first sweep has not ended yet.">>}}
    end.

-spec row(grouping(), {binary(), group()}, integer()) -> gctop_rank:row().
row(Grouping, {Id, {Sums, {_, {Call, Parent, Application, _}}}}, Window) ->
    #sums{members = Members, reductions = Ran, grown = Grown, mailbox = Mailbox, heap = Heap,
          vheap = Vheap} = Sums,
    Row = #{id => Id, name => Id, members => Members, heap_bytes => gctop_units:bytes(Heap),
            'beam.mailbox' => Mailbox, 'beam.vheap_bytes' => gctop_units:bytes(Vheap),
            'beam.reductions' => Ran,
            growth => if Window > 0 -> #{window_ns => Window, 'beam.reductions' => Grown};
                         true -> undefined
                      end},
    case Grouping of
        name -> Row#{'beam.parent' => text(Parent), 'beam.application' => Application};
        _ -> Row#{'beam.initial_call' => text(Call)}
    end.

%% A sentence for as long as names are missing. With `Labels', those not searched for one count.
-spec progress(boolean()) -> binary() | undefined.
progress(Labels) ->
    Unread = gctop_naming:unread(Labels),
    Counts = [{is_map_key(Id, Unread), Members}
              || {Id, #sums{members = Members}} <- maps:to_list(gctop_process_table:kinds())],
    Missing = lists:sum([Members || {true, Members} <- Counts]),
    All = lists:sum([Members || {_, Members} <- Counts]),
    if
        Missing * 100 > All ->
            gctop_text:concat(["Names read for ", 100 * (All - Missing) div All,
                               "% of the processes so far: reading one wakes it."]);
        true ->
            undefined
    end.
