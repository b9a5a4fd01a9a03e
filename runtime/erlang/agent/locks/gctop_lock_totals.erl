%% Samples the VM's lock counters into totals by lock, by class and by owner.
%%
%% A destroyed lock takes its counts with it. So totals are built from what each lock gained since
%% the last sample: they never fall, but miss what a lock did after the last sample that saw it.
-module(gctop_lock_totals).
-behaviour(gctop_sampler).
-export([init/0, sample/1, add/2]).

-define(ZERO, {0, 0, 0, {}}).
-define(MAX_SITES, 16).
-define(NS_PER_LOCK, 20000).
%% When two monitors poll at once, growth over the moment between them would be mostly our own.
-define(MIN_WINDOW_NS, 250000000).

-type counts() :: gctop_lcnt:counts().

%% What the VM last said of a lock, and our total, which outlasts the user's lcnt:clear().
-record(totals, {duration_ns = 0 :: integer(), counted_ns = 0 :: integer(),
                 locks = #{} :: #{gctop_lcnt:key() => {counts(), counts()}},
                 classes = #{} :: #{atom() => counts()}}).

%% One lock, or several added up, in one sample.
-record(lock, {key :: term(), instances = 0 :: integer(), total = ?ZERO :: counts(),
               gain = ?ZERO :: counts(), sites = [] :: list()}).

-spec init() -> {pos_integer(), [term()], #totals{}}.
init() ->
    {5, [{fullsweep_after, 0}], #totals{}}.

-spec sample(#totals{}) -> {paced | {at_most, integer()}, #totals{}}.
sample(Totals) ->
    #{at_ns := Last} = gctop_state:get(about_locks, #{at_ns => -?MIN_WINDOW_NS}),
    IsDue = gctop_units:now_ns() - Last >= ?MIN_WINDOW_NS orelse gctop_state:get(finishing, false),
    case IsDue andalso gctop_lcnt:is_counting() andalso not gctop_lcnt:is_too_large() of
        true ->
            Next = collect(Totals),
            %% The VM's report is many times the size of what is kept of it.
            erlang:garbage_collect(),
            {{at_most, map_size(Next#totals.locks) * ?NS_PER_LOCK}, Next};
        false ->
            {paced, Totals}
    end.

-spec collect(#totals{}) -> #totals{}.
collect(#totals{duration_ns = LastDuration, counted_ns = Counted, locks = Earlier} = Totals) ->
    {Duration, Read} = gctop_lcnt:collect(),
    At = gctop_units:now_ns(),
    Cleared = Duration < LastDuration,
    Elapsed = if Cleared -> Duration; true -> Duration - LastDuration end,
    Locks = [lock(Key, Lock, maps:get(Key, Earlier, {?ZERO, ?ZERO}), Cleared)
             || {Key, Lock} <- maps:to_list(Read)],
    Classes = classes(Locks, Totals#totals.classes),
    publish(Locks, Classes, if Counted =:= 0 -> none; true -> Elapsed end),
    gctop_state:put(about_locks, #{at_ns => At, counted_ns => Counted + Elapsed,
                                   population => length(Locks)}),
    #totals{duration_ns = Duration, counted_ns = Counted + Elapsed,
            locks = maps:from_list([{Key, {element(2, map_get(Key, Read)), Total}}
                                    || #lock{key = Key, total = Total} <- Locks]),
            classes = maps:from_list([{Class, Total}
                                      || {#lock{key = Class, total = Total}, _} <- Classes])}.

-spec lock(gctop_lcnt:key(), gctop_lcnt:lock(), {counts(), counts()}, boolean()) -> #lock{}.
lock(Key, {Instances, Counts, Sites}, {Last, Total}, Cleared) ->
    Gain = case Cleared of
               true -> Counts;
               false -> combine(fun(Now, Then) -> max(0, Now - Then) end, Counts, Last)
           end,
    #lock{key = Key, instances = Instances, total = add(Total, Gain), gain = Gain, sites = Sites}.

-spec add(counts(), counts()) -> counts().
add({T, C, W, H}, {Tries, Collisions, Waited, {}}) -> {T + Tries, C + Collisions, W + Waited, H};
add({T, C, W, {}}, {Tries, Collisions, Waited, H}) -> {T + Tries, C + Collisions, W + Waited, H};
add(A, B) -> combine(fun erlang:'+'/2, A, B).

%% `Fun' must leave a number as it is when the other is 0.
-spec combine(fun((integer(), integer()) -> integer()), counts(), counts()) -> counts().
combine(Fun, {T1, C1, W1, H1}, {T2, C2, W2, H2}) ->
    Hist = if H1 =:= {}; H2 =:= {} -> H1;
              true -> list_to_tuple(lists:zipwith(Fun, tuple_to_list(H1), tuple_to_list(H2)))
           end,
    {Fun(T1, T2), Fun(C1, C2), Fun(W1, W2), Hist}.

-spec sum(term(), [#lock{}]) -> #lock{}.
sum(Key, Locks) ->
    lists:foldl(fun(#lock{instances = N, total = Total, gain = Gain, sites = Sites}, Sum) ->
                    Sum#lock{instances = Sum#lock.instances + N, total = add(Sum#lock.total, Total),
                             gain = add(Sum#lock.gain, Gain), sites = Sites ++ Sum#lock.sites}
                end, #lock{key = Key}, Locks).

%% Each with its live locks. A class stays when it has none left.
-spec classes([#lock{}], #{atom() => counts()}) -> [{#lock{}, [#lock{}]}].
classes(Locks, Earlier) ->
    Live = maps:groups_from_list(fun(#lock{key = {Class, _}}) -> Class end, Locks),
    Every = maps:merge(maps:from_keys(maps:keys(Earlier), []), Live),
    [begin
         #lock{gain = Gain} = Sum = sum(Class, Members),
         {Sum#lock{total = add(maps:get(Class, Earlier, ?ZERO), Gain)}, Members}
     end || {Class, Members} <- maps:to_list(Every)].

-spec publish([#lock{}], [{#lock{}, [#lock{}]}], integer() | none) -> ok.
publish(All, Classes, Window) ->
    Locks = [Lock || Lock <- All, not is_own(Lock)],
    Names = maps:from_list([{whereis(Name), Name} || Name <- registered()]),
    Tables = write_concurrency(Locks),
    Describe = fun(#lock{key = Key}) -> describe(Key, Names, Tables) end,
    Owned = maps:groups_from_list(fun(#lock{key = {_, Id}}) -> Id end,
                                  [Lock || #lock{key = {_, Id}} = Lock <- Locks,
                                           is_pid(Id) orelse is_port(Id)]),
    gctop_state:put(lock_classes,
                    [row(Class, Window,
                         (hottest(Members, Describe))#{class => atom_to_binary(Name)})
                     || {#lock{key = Name} = Class, Members} <- Classes]),
    gctop_state:put(lock_owners,
                    [row(sum(Id, Members), Window, #{owner => owner(Id, Names)})
                     || {Id, Members} <- maps:to_list(Owned)]),
    gctop_state:put(locks, lists:uniq(fun(#{class := Class, id := Id}) -> {Class, Id} end,
                                      [row(Lock, Window, Describe(Lock)) || Lock <- Locks])).

%% The agent's own locks count in their classes, as they do for lcnt, but get no rows.
-spec is_own(#lock{}) -> boolean().
is_own(#lock{key = {_, Id}}) when is_pid(Id) -> gctop_process:is_own(Id);
is_own(#lock{key = {_, Id}}) -> is_atom(Id) andalso lists:prefix("gctop_", atom_to_list(Id)).

-spec row(#lock{}, integer() | none, gctop_rank:row()) -> gctop_rank:row().
row(#lock{instances = Instances, total = {Tries, Collisions, Waited, Hist}, gain = {T, C, W, _},
          sites = Places}, Window, Identity) ->
    Row = Identity#{instances => Instances, tries => Tries, collisions => Collisions,
                    wait_ns => Waited},
    Grown = case Window of
                none -> Row;
                _ -> Row#{growth => #{window_ns => Window, tries => T, collisions => C,
                                      wait_ns => W}}
            end,
    case sites(Places) of
        _ when Hist =:= {} -> Grown;
        [] -> Grown#{hist => gctop_rank:trim(Hist)};
        [#{site := Site} | _] = Sites ->
            Grown#{hist => gctop_rank:trim(Hist), site => Site, sites => Sites}
    end.

%% Places in the VM's source, the most waited at first.
-spec sites(list()) -> [gctop_rank:row()].
sites([]) ->
    [];
sites(Places) ->
    Grouped = maps:groups_from_list(fun({Site, _, _}) -> Site end, Places),
    Sums = [{lists:sum([Ns || {_, _, Ns} <- Group]), lists:sum([N || {_, N, _} <- Group]), Site}
            || {{File, _} = Site, Group} <- maps:to_list(Grouped), File =/= undefined],
    [#{site => <<(atom_to_binary(File))/binary, $:, (integer_to_binary(Line))/binary>>,
       count => Count, wait_ns => Ns}
     || {Ns, Count, {File, Line}} <- lists:sublist(lists:reverse(lists:sort(Sums)), ?MAX_SITES)].

-spec describe(gctop_lcnt:key(), map(), map()) -> gctop_rank:row().
describe({Class, Id}, Names, _) when is_pid(Id); is_port(Id) ->
    Owner = owner(Id, Names),
    #{class => atom_to_binary(Class), id => Owner, owner => Owner};
describe({Class, []}, _, _) ->
    #{class => atom_to_binary(Class), id => atom_to_binary(Class)};
describe({Class, Id}, _, Tables) when Class =:= db_tab; Class =:= db_hash_slot ->
    #{class => atom_to_binary(Class), id => gctop_text:term(Id),
      'beam.write_concurrency' => maps:get(Id, Tables, undefined)};
describe({Class, Id}, _, _) ->
    #{class => atom_to_binary(Class), id => gctop_text:term(Id)}.

%% With the pid, since a restarted process has the same name and new counts.
-spec owner(pid() | port(), map()) -> binary().
owner(Id, Names) ->
    case Names of
        #{Id := Name} -> <<(gctop_text:term(Name))/binary, " ", (gctop_text:term(Id))/binary>>;
        _ -> gctop_text:term(Id)
    end.

%% Names the lock of a class that was waited for the most, lately or else ever.
-spec hottest([#lock{}], fun((#lock{}) -> gctop_rank:row())) -> gctop_rank:row().
hottest(Members, Describe) ->
    case [{Lately, Ever, Lock} || #lock{gain = {_, _, Lately, _}, total = {_, _, Ever, _},
                                        key = {_, Id}} = Lock <- Members, Ever > 0, Id =/= [],
                                  not is_own(Lock)] of
        [] ->
            #{};
        Waited ->
            #{id := Id} = Row = Describe(element(3, lists:max(Waited))),
            (maps:with(['beam.write_concurrency'], Row))#{'beam.hottest' => Id}
    end.

%% Of the contended tables, by name. A lock knows only its table's name, which several tables can
%% share; where those disagree, it is unknown.
-spec write_concurrency([#lock{}]) -> #{atom() => binary()}.
write_concurrency(Locks) ->
    Names = [Id || #lock{key = {Class, Id}, total = {_, Collisions, _, _}} <- Locks,
                   Class =:= db_tab orelse Class =:= db_hash_slot, Collisions > 0],
    Contended = maps:from_keys(Names, true),
    Settings = lists:usort([{Name, ets:info(Table, write_concurrency)}
                            || Names =/= [], Table <- ets:all(),
                               Name <- [ets:info(Table, name)], is_map_key(Name, Contended)]),
    ByName = maps:groups_from_list(fun({Name, _}) -> Name end, Settings),
    maps:from_list([{Name, atom_to_binary(Setting)}
                    || [{Name, Setting}] <- maps:values(ByName), Setting =/= undefined]).
