%% Every process as the latest sweep saw it, packed in chunks. Only the sweep writes here.
-module(gctop_process_table).
-export([create/0, clear/0, column/1, chunk/1, fold/3, kinds/0, add/2]).
-export([insert/5, touch/2, delete/1, append/2, publish/1, about/0]).
-compile({inline, [least/2, most/7]}).
-include("gctop_process_table.hrl").

-spec create() -> ok.
create() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, ordered_set, {keypos, #chunk.key}]),
    ok.

-spec clear() -> ok.
clear() ->
    true = ets:delete_all_objects(?MODULE),
    publish(#{}).

%% One field of each chunk, with its key. A pattern that bound the whole chunk would copy it.
-spec column(pos_integer()) -> [{term(), term()}].
column(Field) ->
    Pattern = erlang:make_tuple(record_info(size, chunk), '_', [{#chunk.key, '$1'}, {Field, '$2'}]),
    ets:select(?MODULE, [{Pattern, [], [{{'$2', '$1'}}]}]).

%% None if a sweep has replaced it meanwhile.
-spec chunk(term()) -> [#chunk{}].
chunk(Key) ->
    ets:lookup(?MODULE, Key).

-spec fold(fun((pid(), #entry{}, Acc) -> Acc), Acc, #chunk{}) -> Acc.
fold(Fun, Acc, #chunk{pids = Pids, records = Records}) ->
    fold(Records, 1, Pids, Fun, Acc).

-spec fold(binary(), pos_integer(), tuple(), fun((pid(), #entry{}, Acc) -> Acc), Acc) -> Acc.
fold(<<?SHORT(M, R, H, V, K), Rest/bits>>, Index, Pids, Fun, Acc) when M =/= ?LONG_MARK ->
    Entry = #entry{reductions = R, heap = H, vheap = V, minors = M, kind = K},
    fold(Rest, Index + 1, Pids, Fun, Fun(element(Index, Pids), Entry, Acc));
fold(<<?LONG(M, High, Low, H, V, L, G, K), Rest/bits>>, Index, Pids, Fun, Acc) ->
    Entry = #entry{reductions = High bsl 32 + Low, mailbox = L, grown = G, heap = H, vheap = V,
                   minors = M, kind = K, active = true},
    fold(Rest, Index + 1, Pids, Fun, Fun(element(Index, Pids), Entry, Acc));
fold(<<>>, _, _, _, Acc) ->
    Acc.

%% The whole table, added up by kind.
-spec kinds() -> #{gctop_kinds:id() => #sums{}}.
kinds() ->
    Add = fun({Kinds, _}, All) -> maps:merge_with(fun(_, A, B) -> add(A, B) end, All, Kinds) end,
    lists:foldl(Add, #{}, column(#chunk.kinds)).

-spec add(#sums{}, #sums{}) -> #sums{}.
add({sums, N1, R1, G1, L1, H1, V1}, {sums, N2, R2, G2, L2, H2, V2}) ->
    {sums, N1 + N2, R1 + R2, G1 + G2, L1 + L2, H1 + H2, V1 + V2}.

-spec append(binary(), #entry{}) -> binary().
append(Records, #entry{active = false, mailbox = 0, grown = 0, minors = M, reductions = R, heap = H,
                       vheap = V, kind = K})
  when M < ?LONG_MARK, R < 1 bsl 32, H < 1 bsl 16, V < 1 bsl 16 ->
    <<Records/binary, ?SHORT(M, R, H, V, K)>>;
append(Records, #entry{reductions = R, mailbox = L, grown = G, heap = H, vheap = V, minors = M,
                       kind = K}) ->
    <<Records/binary,
      ?LONG((min(M, 16#ffff)), (R bsr 32), R, (fit(H)), (fit(V)), (fit(L)), (fit(G)), K)>>.

-spec fit(integer()) -> integer().
fit(N) when N > 16#ffffffff -> 16#ffffffff;
fit(N) -> N.

%% Returns how many messages wait in these processes' mailboxes.
-spec insert({integer(), integer()}, integer(), integer(), tuple(), binary()) -> integer().
insert(Key, AtNs, WindowNs, Pids, Records) ->
    Empty = #chunk{key = Key, at_ns = AtNs, window_ns = WindowNs, pids = Pids,
                   records = binary:copy(Records), kinds = #{}, active = {[], 0},
                   least = #entry{reductions = 1 bsl 58, heap = 1 bsl 32}, most = #entry{}},
    #chunk{kinds = Kinds} = Chunk = summarise(Records, 1, Empty),
    true = ets:insert(?MODULE, Chunk),
    lists:sum([Mailbox || #sums{mailbox = Mailbox} <- maps:values(Kinds)]).

%% Takes one run of processes of the same kind at a time.
-spec summarise(binary(), pos_integer(), #chunk{}) -> #chunk{}.
summarise(<<?SHORT(M, _, _, _, Kind), _/bits>> = Records, Index,
          #chunk{least = #entry{reductions = LeastR, heap = LeastH}, most = Most} = Chunk)
  when M =/= ?LONG_MARK ->
    {Rest, #sums{members = Count} = Sums, Least, NextMost} =
        short_run(Records, Kind, LeastR, LeastH, Most, 0, 0, 0, 0),
    summarise(Rest, Index + Count,
              add_kind(Kind, Sums, Chunk#chunk{least = Least, most = NextMost}));
summarise(<<?LONG(M, High, Low, H, V, L, G, Kind), Rest/bits>>, Index,
          #chunk{least = #entry{reductions = LeastR, heap = LeastH}, most = Most, pids = Pids,
                 active = {Active, Ran}} = Chunk) ->
    R = High bsl 32 + Low,
    Next = Chunk#chunk{least = #entry{reductions = least(R, LeastR), heap = least(H, LeastH)},
                       most = most(Most, R, L, G, H, V, M),
                       active = {[element(Index, Pids) | Active], Ran + R}},
    Sums = #sums{members = 1, reductions = R, grown = G, mailbox = L, heap = H, vheap = V},
    summarise(Rest, Index + 1, add_kind(Kind, Sums, Next));
summarise(<<>>, _, Chunk) ->
    Chunk.

%% The least is kept for reductions and heap; for the others 0 is a close enough bound.
-spec short_run(binary(), gctop_kinds:id(), integer(), integer(), #entry{}, integer(), integer(),
                integer(), integer()) -> {binary(), #sums{}, #entry{}, #entry{}}.
short_run(<<?SHORT(M, R, H, V, K), Rest/bits>>, Kind, LeastR, LeastH, Most, Count, Rs, Hs, Vs)
  when M =/= ?LONG_MARK, K =:= Kind ->
    short_run(Rest, Kind, least(R, LeastR), least(H, LeastH), most(Most, R, 0, 0, H, V, M),
              Count + 1, Rs + R, Hs + H, Vs + V);
short_run(Rest, _, LeastR, LeastH, Most, Count, Rs, Hs, Vs) ->
    {Rest, #sums{members = Count, reductions = Rs, heap = Hs, vheap = Vs},
     #entry{reductions = LeastR, heap = LeastH}, Most}.

-spec add_kind(gctop_kinds:id(), #sums{}, #chunk{}) -> #chunk{}.
add_kind(Kind, Sums, #chunk{kinds = Kinds} = Chunk) ->
    Chunk#chunk{kinds = case Kinds of
                            #{Kind := Earlier} -> Kinds#{Kind := add(Earlier, Sums)};
                            _ -> Kinds#{Kind => Sums}
                        end}.

%% min/2 is a call before OTP 26.
-spec least(integer(), integer()) -> integer().
least(A, B) when A < B -> A;
least(_, B) -> B.

-spec most(#entry{}, integer(), integer(), integer(), integer(), integer(), integer()) -> #entry{}.
most(#entry{reductions = R0, mailbox = L0, grown = G0, heap = H0, vheap = V0, minors = M0},
     R, L, G, H, V, M) when R > R0; L > L0; G > G0; H > H0; V > V0; M > M0 ->
    #entry{reductions = max(R, R0), mailbox = max(L, L0), grown = max(G, G0), heap = max(H, H0),
           vheap = max(V, V0), minors = max(M, M0)};
most(Most, _, _, _, _, _, _) ->
    Most.

%% Notes that a chunk's records still hold.
-spec touch(term(), integer()) -> boolean().
touch(Key, AtNs) ->
    Window = AtNs - ets:lookup_element(?MODULE, Key, #chunk.at_ns),
    ets:update_element(?MODULE, Key, [{#chunk.at_ns, AtNs}, {#chunk.window_ns, Window}]).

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
        #{at_ns := At, generation := Generation,
          sums := #sums{members = Count, heap = Heap, mailbox = Mailbox, vheap = Vheap}} ->
            #{at_ns => At, generation => Generation, population => Count,
              sums => #{heap_bytes => gctop_units:bytes(Heap), 'beam.mailbox' => Mailbox,
                        'beam.vheap_bytes' => gctop_units:bytes(Vheap)}};
        #{progress := {Read, Listed}} ->
            #{population => Listed,
              note => gctop_text:concat(["First sweep: ranked ", min(99, 100 * Read div Listed),
                                         "% of the processes so far."])};
        #{} ->
            %% Without it, a monitor would take the rows that it gets for the whole node.
            #{population => erlang:system_info(process_count)}
    end.
