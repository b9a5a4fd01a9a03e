%% The shared binaries that ETS tables hold, which their own size leaves out. The VM lists them
%% entry by entry, so a large table is estimated from its first entries, and a few tables are read
%% in each round.
-module(gctop_store_binaries).
-export([update/2]).
-export_type([known/0]).

%% For each table: when it was read, its entries then, and its bytes.
-type known() :: #{ets:table() => {integer(), integer(), integer()}}.

-define(KEYS_PER_TABLE, 200).
-define(KEYS_PER_ROUND, 5000).
-define(READ_AGAIN_NS, 30000000000).

%% Takes each table with its entries. Those never read go first, and of those the largest.
%% Also returns how many keys it read.
-spec update([{ets:table(), integer()}], known()) -> {known(), integer()}.
update(Tables, Earlier) ->
    Now = gctop_units:now_ns(),
    Due = lists:sort([{At, -Entries, Table}
                      || {Table, Entries} <- Tables,
                         {At, Before, _} <- [maps:get(Table, Earlier, {-?READ_AGAIN_NS, none, 0})],
                         Entries =/= Before orelse Now - At > ?READ_AGAIN_NS]),
    read(Due, ?KEYS_PER_ROUND, Now, maps:with([Table || {Table, _} <- Tables], Earlier)).

-spec read([{integer(), integer(), ets:table()}], integer(), integer(), known()) ->
          {known(), integer()}.
read([{_, Negated, Table} | Due], Room, Now, Known) when Room > 0 ->
    Next = case bytes(Table, -Negated) of
               unknown -> Known;
               Bytes -> Known#{Table => {Now, -Negated, Bytes}}
           end,
    read(Due, Room - min(-Negated, ?KEYS_PER_TABLE), Now, Next);
read(_, Room, _, Known) ->
    {Known, ?KEYS_PER_ROUND - Room}.

%% These are the steps of ets:info(Table, binary), which would go through the whole table. In a
%% bag, one key can have any number of entries, so a large bag stays unknown.
-spec bytes(ets:table(), integer()) -> integer() | unknown.
bytes(_, 0) ->
    0;
bytes(Table, Entries) ->
    try
        IsBag = lists:member(ets:info(Table, type), [bag, duplicate_bag]),
        false = IsBag andalso Entries > ?KEYS_PER_ROUND,
        erts_internal:ets_super_user(true),
        Room = if IsBag -> Entries; true -> ?KEYS_PER_TABLE end,
        {References, Left} = references(Table, erts_internal:ets_raw_first(Table), Room, []),
        estimate(References, if Left > 0 -> 1; true -> Entries / Room end)
    catch
        error:_ -> unknown  % It has changed or gone meanwhile.
    after
        erts_internal:ets_super_user(false)
    end.

-spec references(ets:table(), term(), integer(), [tuple()]) -> {[tuple()], integer()}.
references(_, Key, Room, Found) when Key =:= '$end_of_table'; Room =:= 0 ->
    {Found, Room};
references(Table, Key, Room, Found) ->
    references(Table, erts_internal:ets_raw_next(Table, Key), Room - 1,
               erts_internal:ets_lookup_binary_info(Table, Key) ++ Found).

%% A binary that many entries share must not be scaled up, so each reference counts for its share.
-spec estimate([{integer(), integer(), integer()}], number()) -> integer().
estimate(References, Scale) ->
    Distinct = lists:sum([Bytes || {_, Bytes, _} <- lists:ukeysort(1, References)]),
    max(Distinct,
        round(Scale * lists:sum([Bytes / max(1, Count) || {_, Bytes, Count} <- References]))).
