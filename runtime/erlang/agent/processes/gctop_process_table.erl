%% Every process as the latest sweep saw it, and rankings of them all.
%%
%% Each chunk knows its least and its most, so a ranking opens only those that can hold a winner,
%% and a new sort order needs no new sweep.
-module(gctop_process_table).
-export([create/0, clear/0, keys/0, chunk/1, insert/5, delete/1, publish/1, add/2]).
-export([about/0, ranks/1, top/3, busiest/1, row/1, growth/1]).
-export_type([find/0]).
-compile({inline, [least/2, most/7]}).
-include("gctop_process_table.hrl").

%% A process, with its entry, when that was read and over what window it grew.
-type find() :: {pid(), #entry{}, integer(), integer()}.
%% Rank by the first field and then the second; by -1 for the smallest first.
-type order() :: {pos_integer(), pos_integer(), 1 | -1}.
-type score() :: {integer(), integer()}.

-record(top, {order :: order(), limit :: pos_integer(), among :: all | #{pid() => term()},
              floor = none :: none | score(), count = 0 :: integer(),
              found = [] :: [{score(), find()}]}).

-spec create() -> ok.
create() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, ordered_set, {keypos, #chunk.key}]),
    ok.

-spec clear() -> ok.
clear() ->
    true = ets:delete_all_objects(?MODULE),
    publish(#{}).

-spec keys() -> [term()].
keys() ->
    [Key || {_, Key} <- bounds(#chunk.most)].

%% One field of each chunk, with its key. A pattern that bound the whole chunk would copy it.
-spec bounds(pos_integer()) -> [{#entry{}, term()}].
bounds(Field) ->
    Pattern = erlang:make_tuple(record_info(size, chunk), '_', [{#chunk.key, '$1'}, {Field, '$2'}]),
    ets:select(?MODULE, [{Pattern, [], [{{'$2', '$1'}}]}]).

-spec chunk(term()) -> [#chunk{}].
chunk(Key) ->
    ets:lookup(?MODULE, Key).

%% Returns the sums of the records.
-spec insert({integer(), integer()}, integer(), integer(), [pid()], binary()) -> #entry{}.
insert(Key, AtNs, WindowNs, Pids, Records) ->
    {Least, Most, Sums} = summarise(Records, 1 bsl 58, 1 bsl 32, #entry{}, 0, 0, 0, 0),
    true = ets:insert(?MODULE, #chunk{key = Key, at_ns = AtNs, window_ns = WindowNs, least = Least,
                                      most = Most, pids = list_to_tuple(Pids),
                                      records = binary:copy(Records)}),
    Sums.

%% The least is kept for reductions and heap; for the others 0 is a close enough bound.
-spec summarise(binary(), integer(), integer(), #entry{}, integer(), integer(), integer(),
                integer()) -> {#entry{}, #entry{}, #entry{}}.
summarise(<<?SHORT(M, R, H, V), Rest/bits>>, LeastR, LeastH, Most, Rs, Ls, Hs, Vs)
  when M =/= ?LONG_MARK ->
    summarise(Rest, least(R, LeastR), least(H, LeastH), most(Most, R, 0, 0, H, V, M),
              Rs + R, Ls, Hs + H, Vs + V);
summarise(<<?LONG(M, High, Low, H, V, L, G), Rest/bits>>, LeastR, LeastH, Most, Rs, Ls, Hs, Vs) ->
    R = High bsl 32 + Low,
    summarise(Rest, least(R, LeastR), least(H, LeastH), most(Most, R, L, G, H, V, M),
              Rs + R, Ls + L, Hs + H, Vs + V);
summarise(<<>>, LeastR, LeastH, Most, Rs, Ls, Hs, Vs) ->
    {#entry{reductions = LeastR, heap = LeastH}, Most,
     #entry{reductions = Rs, mailbox = Ls, heap = Hs, vheap = Vs}}.

%% min/2 is a call before OTP 26.
-spec least(integer(), integer()) -> integer().
least(A, B) when A < B -> A;
least(_, B) -> B.

-spec most(#entry{}, integer(), integer(), integer(), integer(), integer(), integer()) -> #entry{}.
most({entry, R0, L0, G0, H0, V0, M0}, R, L, G, H, V, M)
  when R > R0; L > L0; G > G0; H > H0; V > V0; M > M0 ->
    {entry, max(R, R0), max(L, L0), max(G, G0), max(H, H0), max(V, V0), max(M, M0)};
most(Most, _, _, _, _, _, _) ->
    Most.

-spec add(#entry{}, #entry{}) -> #entry{}.
add(A, B) ->
    list_to_tuple([entry | [element(I, A) + element(I, B) || I <- lists:seq(2, tuple_size(A))]]).

-spec delete([term()]) -> ok.
delete(Keys) ->
    lists:foreach(fun(Key) -> ets:delete(?MODULE, Key) end, Keys).

%% How far the first sweep has got, or what a whole one found.
-spec publish(map()) -> ok.
publish(State) ->
    gctop_state:put(?MODULE, State).

-spec about() -> map().
about() ->
    case gctop_state:get(?MODULE, #{}) of
        #{at_ns := At, count := Count, sums := Sums} ->
            #{at_ns => At, population => Count,
              sums => maps:without(['beam.reductions', 'beam.minor_gcs'], fields(Sums))};
        #{progress := {Read, Listed}} ->
            #{population => Listed,
              note => gctop_text:concat(["First sweep: ranked ", min(99, 100 * Read div Listed),
                                         "% of the processes so far."])};
        #{} ->
            %% Without it, a monitor would take the rows that it gets for the whole node.
            #{population => erlang:system_info(process_count)}
    end.

-spec fields(#entry{}) -> gctop_rank:row().
fields(#entry{reductions = Reductions, mailbox = Mailbox, heap = Heap, vheap = Vheap,
              minors = Minors}) ->
    #{heap_bytes => gctop_units:bytes(Heap), 'beam.mailbox' => Mailbox,
      'beam.vheap_bytes' => gctop_units:bytes(Vheap), 'beam.reductions' => Reductions,
      'beam.minor_gcs' => Minors}.

-spec row(find()) -> gctop_rank:row().
row({Pid, Entry, At, _} = Find) ->
    (fields(Entry))#{id => gctop_text:term(Pid), age_ns => gctop_units:now_ns() - At,
                     growth => growth(Find)}.

-spec growth(find()) -> gctop_json:object() | undefined.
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
-spec top(gctop_poll:selection(), non_neg_integer(), all | [pid()]) -> [find()].
top(Selection, Limit, Among) ->
    search(order(Selection), Limit, Among, 3).

%% Those that ran the most since the sweep before.
-spec busiest(pos_integer()) -> [pid()].
busiest(Limit) ->
    Finds = search({#entry.grown, #entry.grown, 1}, Limit, all, 0),
    [Pid || {Pid, #entry{grown = Grown}, _, _} <- Finds, Grown > 0].

%% A sweep replaces chunks meanwhile. If one that could matter has gone, the search starts again.
-spec search(order(), non_neg_integer(), all | [pid()], non_neg_integer()) -> [find()].
search(_, Limit, Among, _) when Limit =:= 0; Among =:= [] ->
    [];
search({_, _, Sign} = Order, Limit, Among, Retries) ->
    Bound = case Sign of 1 -> #chunk.most; -1 -> #chunk.least end,
    Best = lists:reverse(lists:sort([{score(Entry, Order), Key} || {Entry, Key} <- bounds(Bound)])),
    Set = case Among of all -> all; _ -> maps:from_keys(Among, true) end,
    case open(Best, Retries > 0, #top{order = Order, limit = Limit, among = Set}) of
        replaced -> search(Order, Limit, Among, Retries - 1);
        Top -> [Find || {_, Find} <- (cut(Top))#top.found]
    end.

-spec score(#entry{}, order()) -> score().
score(Entry, {First, Second, Sign}) ->
    {Sign * element(First, Entry), Sign * element(Second, Entry)}.

-spec open([{score(), term()}], boolean(), #top{}) -> #top{} | replaced.
open([{Bound, Key} | Later], Strict, #top{floor = Floor} = Top)
  when Floor =:= none; Bound > Floor ->
    case chunk(Key) of
        [#chunk{records = Records} = Chunk] ->
            Next = scan(Records, 1, Chunk, Top),
            open(Later, Strict,
                 if Next#top.count >= 2 * Next#top.limit -> cut(Next); true -> Next end);
        [] when Strict -> replaced;
        [] -> open(Later, Strict, Top)
    end;
open(_, _, Top) ->
    Top.

-spec scan(binary(), pos_integer(), #chunk{}, #top{}) -> #top{}.
scan(<<?SHORT(M, R, H, V), Rest/bits>>, Index, Chunk, Top) when M =/= ?LONG_MARK ->
    scan(Rest, Index + 1, Chunk, offer({entry, R, 0, 0, H, V, M}, Index, Chunk, Top));
scan(<<?LONG(M, High, Low, H, V, L, G), Rest/bits>>, Index, Chunk, Top) ->
    Entry = {entry, High bsl 32 + Low, L, G, H, V, M},
    scan(Rest, Index + 1, Chunk, offer(Entry, Index, Chunk, Top));
scan(<<>>, _, _, Top) ->
    Top.

-spec offer(#entry{}, pos_integer(), #chunk{}, #top{}) -> #top{}.
offer(_, Index, #chunk{pids = Pids}, #top{among = Among} = Top)
  when Among =/= all, not is_map_key(element(Index, Pids), Among) ->
    Top;
offer(Entry, Index, Chunk, #top{order = {First, Second, Sign}, floor = Floor} = Top) ->
    A = Sign * element(First, Entry),
    B = Sign * element(Second, Entry),
    case Floor of
        {FloorA, FloorB} when A < FloorA; A =:= FloorA, B =< FloorB ->
            Top;
        _ ->
            #chunk{pids = Pids, at_ns = At, window_ns = Window} = Chunk,
            Top#top{found = [{{A, B}, {element(Index, Pids), Entry, At, Window}} | Top#top.found],
                    count = Top#top.count + 1}
    end.

%% During a sweep, a process can be in an old chunk and in a new one.
-spec cut(#top{}) -> #top{}.
cut(#top{found = Found, limit = Limit} = Top) ->
    Sorted = lists:reverse(lists:keysort(1, Found)),
    Best = lists:sublist(lists:uniq(fun({_, Find}) -> element(1, Find) end,
                                    lists:sublist(Sorted, 2 * Limit)), Limit),
    Count = length(Best),
    Top#top{found = Best, count = Count,
            floor = if Count =:= Limit -> element(1, lists:last(Best)); true -> none end}.
