%% Counters of sampled time, for rows that come and go.
-module(gctop_wait_totals).
-export([new/0, add/4, rows/1]).
-export_type([totals/0]).

-define(MAX_ROWS, 1000).

%% For each key, the number of the round in which it was last seen, and its row.
-opaque totals() :: {integer(), #{term() => {integer(), gctop_rank:row()}}}.

-spec new() -> totals().
new() ->
    {0, #{}}.

%% Each sampled row has, under the names of its counters, what to add to them. A row that is not in
%% this sample stays, with the fields of `Absent', until the room is needed.
-spec add([{term(), gctop_rank:row()}], {[atom()], gctop_rank:row()}, integer(), totals()) ->
          totals().
add(Sampled, {Counters, Absent}, WindowNs, {Last, Earlier}) ->
    Clear = fun(_, {Seen, Row}) when Seen =:= Last ->
                    {Seen, maps:merge(maps:remove(growth, Row), Absent)};
               (_, Older) ->
                    Older
            end,
    Add = fun({Key, Row}, Rows) ->
              {_, Before} = maps:get(Key, Rows, {Last, #{}}),
              Gain = maps:map(fun(_, Ns) -> round(Ns) end, maps:with(Counters, Row)),
              Sums = maps:map(fun(Counter, Ns) -> Ns + maps:get(Counter, Before, 0) end, Gain),
              Growth = if WindowNs > 0 -> Gain#{window_ns => WindowNs}; true -> undefined end,
              Rows#{Key => {Last + 1, maps:merge(Row, Sums#{growth => Growth})}}
          end,
    {Last + 1, trim(lists:foldl(Add, maps:map(Clear, Earlier), Sampled))}.

-spec trim(#{term() => {integer(), gctop_rank:row()}}) ->
          #{term() => {integer(), gctop_rank:row()}}.
trim(Rows) when map_size(Rows) =< ?MAX_ROWS ->
    Rows;
trim(Rows) ->
    Newest = lists:sort([{-Seen, Key} || {Key, {Seen, _}} <- maps:to_list(Rows)]),
    maps:with([Key || {_, Key} <- lists:sublist(Newest, ?MAX_ROWS * 3 div 4)], Rows).

-spec rows(totals()) -> [gctop_rank:row()].
rows({_, Rows}) ->
    [Row || {_, Row} <- maps:values(Rows)].
