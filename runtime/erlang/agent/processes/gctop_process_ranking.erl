%% Ranks all processes by the process table. Each chunk knows its least and its most, so a ranking
%% opens only those that can hold a winner, and a new sort order needs no new sweep.
-module(gctop_process_ranking).
-export([ranks/1, top/3, busiest/1, longest_mailboxes/2, longest_mailbox/0, matching/1]).
-export([row/1, growth/1]).
-export_type([found/0, among/0]).
-include("gctop_process_table.hrl").

%% A process, with its entry, when that was read and over what window it grew.
-type found() :: {pid(), #entry{}, integer(), integer()}.
%% All processes, or those with one of these pids or kinds.
-type among() :: all | {#{pid() => term()}, #{gctop_kinds:id() => term()}}.
%% Rank by the first field and then the second; by -1 for the smallest first.
-type order() :: {pos_integer(), pos_integer(), 1 | -1}.
-type score() :: {integer(), integer()}.

-record(top, {order :: order(), limit :: pos_integer(), among :: among(),
              floor = none :: none | score(), count = 0 :: integer(),
              found = [] :: [{score(), found()}]}).

-spec fields(#entry{}) -> gctop_rank:row().
fields(#entry{reductions = Reductions, mailbox = Mailbox, heap = Heap, vheap = Vheap,
              minors = Minors}) ->
    #{heap_bytes => gctop_units:bytes(Heap), 'beam.mailbox' => Mailbox,
      'beam.vheap_bytes' => gctop_units:bytes(Vheap), 'beam.reductions' => Reductions,
      'beam.minor_gcs' => Minors}.

-spec row(found()) -> gctop_rank:row().
row({Pid, Entry, At, _} = Found) ->
    (fields(Entry))#{id => gctop_text:term(Pid), age_ns => gctop_units:now_ns() - At,
                     growth => growth(Found)}.

-spec growth(found()) -> gctop_json:object() | undefined.
growth({_, _, _, 0}) -> undefined;
growth({_, #entry{grown = Grown}, _, Window}) -> #{window_ns => Window, 'beam.reductions' => Grown}.

%% Whether the process table has this field.
-spec ranks(atom()) -> boolean().
ranks(Field) ->
    is_map_key(Field, fields(#entry{})).

-spec order(gctop_poll:selection()) -> order().
order(#{sort := Field, by := By, ascending := Ascending}) ->
    {First, Second} = case {Field, By} of
                          {'beam.reductions', growth} -> {#entry.grown, #entry.reductions};
                          {'beam.reductions', total} -> {#entry.reductions, #entry.heap};
                          {'beam.mailbox', _} -> {#entry.mailbox, #entry.heap};
                          {'beam.vheap_bytes', _} -> {#entry.vheap, #entry.heap};
                          {'beam.minor_gcs', _} -> {#entry.minors, #entry.heap};
                          _ -> {#entry.heap, #entry.heap}
                      end,
    {First, Second, if Ascending -> -1; true -> 1 end}.

%% The best first. By heap, if the process table lacks the field.
-spec top(gctop_poll:selection(), non_neg_integer(), among()) -> [found()].
top(_, 0, _) ->
    [];
top(Selection, Limit, Among) ->
    search(#top{order = order(Selection), limit = Limit, among = Among}, 3).

%% Those that ran the most since the sweep before.
-spec busiest(pos_integer()) -> [pid()].
busiest(Limit) ->
    at_least(#entry.grown, 1, Limit).

-spec longest_mailboxes(pos_integer(), pos_integer()) -> [pid()].
longest_mailboxes(Least, Limit) ->
    at_least(#entry.mailbox, Least, Limit).

-spec at_least(pos_integer(), pos_integer(), pos_integer()) -> [pid()].
at_least(Field, Least, Limit) ->
    Top = #top{order = {Field, Field, 1}, limit = Limit, among = all, floor = {Least, -1}},
    [Pid || {Pid, _, _, _} <- search(Top, 1)].

-spec longest_mailbox() -> non_neg_integer().
longest_mailbox() ->
    lists:max([0 | [Most#entry.mailbox || {Most, _} <- gctop_process_table:column(#chunk.most)]]).

%% How many processes these are.
-spec matching(among()) -> non_neg_integer().
matching({Pids, Kinds}) when map_size(Kinds) =:= 0 ->
    map_size(Pids);
matching({Pids, Kinds}) ->
    Matching = maps:with(maps:keys(Kinds), gctop_process_table:kinds()),
    Members = [Count || #sums{members = Count} <- maps:values(Matching)],
    lists:sum(Members) + length([Pid || Pid <- maps:keys(Pids),
                                        not is_map_key(gctop_kinds:find(Pid), Kinds)]).

%% A sweep replaces chunks meanwhile. If one that could matter has gone, the search starts again.
-spec search(#top{}, non_neg_integer()) -> [found()].
search(#top{order = {_, _, Sign} = Order} = Top, Retries) ->
    Bounds = gctop_process_table:column(case Sign of 1 -> #chunk.most; -1 -> #chunk.least end),
    Best = lists:reverse(lists:sort([{score(Entry, Order), Key} || {Entry, Key} <- Bounds])),
    case open(Best, Retries > 0, Top) of
        replaced -> search(Top, Retries - 1);
        Done -> [Found || {_, Found} <- (cut(Done))#top.found]
    end.

-spec score(#entry{}, order()) -> score().
score(Entry, {First, Second, Sign}) ->
    {Sign * element(First, Entry), Sign * element(Second, Entry)}.

-spec open([{score(), term()}], boolean(), #top{}) -> #top{} | replaced.
open([{Bound, Key} | Later], Strict, #top{floor = Floor} = Top)
  when Floor =:= none; Bound > Floor ->
    case gctop_process_table:chunk(Key) of
        [Chunk] -> open(Later, Strict, scan(Chunk, Top));
        [] when Strict -> replaced;
        [] -> open(Later, Strict, Top)
    end;
open(_, _, Top) ->
    Top.

-spec scan(#chunk{}, #top{}) -> #top{}.
scan(Chunk, #top{among = Among} = Top) ->
    Offer = fun(Pid, Entry, Acc) -> offer(Pid, Entry, Chunk, Acc) end,
    Next = case holds_any(Among, Chunk) of
               true -> gctop_process_table:fold(Offer, Top, Chunk);
               false -> Top
           end,
    if Next#top.count >= 2 * Next#top.limit -> cut(Next); true -> Next end.

%% This costs far less than unpacking the chunk's records.
-spec holds_any(among(), #chunk{}) -> boolean().
holds_any(all, _) ->
    true;
holds_any({Pids, Kinds}, #chunk{kinds = KindsHere, pids = PidsHere}) ->
    maps:intersect(Kinds, KindsHere) =/= #{}
        orelse map_size(Pids) > 0 andalso has_pid(Pids, PidsHere, tuple_size(PidsHere)).

-spec has_pid(#{pid() => term()}, tuple(), non_neg_integer()) -> boolean().
has_pid(_, _, 0) -> false;
has_pid(Pids, Tuple, Index) when is_map_key(element(Index, Tuple), Pids) -> true;
has_pid(Pids, Tuple, Index) -> has_pid(Pids, Tuple, Index - 1).

-spec offer(pid(), #entry{}, #chunk{}, #top{}) -> #top{}.
offer(Pid, #entry{kind = Kind}, _, #top{among = {Pids, Kinds}} = Top)
  when not is_map_key(Pid, Pids), not is_map_key(Kind, Kinds) ->
    Top;
offer(Pid, Entry, Chunk, #top{order = {First, Second, Sign}, floor = Floor} = Top) ->
    A = Sign * element(First, Entry),
    B = Sign * element(Second, Entry),
    case Floor of
        {FloorA, FloorB} when A < FloorA; A =:= FloorA, B =< FloorB ->
            Top;
        _ ->
            #chunk{at_ns = At, window_ns = Window} = Chunk,
            Top#top{found = [{{A, B}, {Pid, Entry, At, Window}} | Top#top.found],
                    count = Top#top.count + 1}
    end.

%% During a sweep, a process can be in an old chunk and in a new one.
-spec cut(#top{}) -> #top{}.
cut(#top{found = All, limit = Limit, floor = Floor} = Top) ->
    Sorted = lists:reverse(lists:keysort(1, All)),
    Best = lists:sublist(lists:uniq(fun({_, Found}) -> element(1, Found) end,
                                    lists:sublist(Sorted, 2 * Limit)), Limit),
    Count = length(Best),
    Top#top{found = Best, count = Count,
            floor = if Count =:= Limit -> element(1, lists:last(Best)); true -> Floor end}.
