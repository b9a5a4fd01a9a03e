%% The table of processes: ranks them all by the process table or by traced collections, then
%% reads the winners afresh.
-module(gctop_heaps).
-export([is_small/0, tables/3, detail/1]).

-type pick() :: {pid(), gctop_process_ranking:found() | none}.

%% Up to this many processes, any column can rank and filter, because all can be read in full.
-define(SMALL, 2000).
%% Rows read afresh for one poll, and rows sent; the rest are as the sweep saw them.
-define(MAX_READ, 2000).
-define(MAX_ROWS, 10000).

-define(SHOWN_ONLY, [name, used_bytes, live_bytes, limit_bytes, 'beam.young_bytes',
                     'beam.stack_bytes', 'beam.memory_bytes', 'beam.min_heap_size',
                     'beam.function', 'beam.status', 'beam.initial_call', 'beam.parent',
                     'beam.application', 'beam.aliases']).

-spec is_small() -> boolean().
is_small() ->
    erlang:system_info(process_count) =< ?SMALL.

-spec tables([gctop_poll:selection()], [pid()], gctop_poll:asked()) -> [gctop_rank:table()].
tables(All, Detailed, #{at_ns := AskedNs} = Asked) ->
    Selections = gctop_poll:grouped(instance, All),
    Small = is_small(),
    %% Before the ranking, or a sweep that ended meanwhile would pass an old one off as fresh.
    {Age, About} =
        gctop_rank:take_age(maps:remove(generation, gctop_process_table:about()), AskedNs),
    {Picks, Counts} = lists:unzip([pick(Selection, Small, Asked) || Selection <- Selections]),
    Kept = [{Pid, none} || #{keep := Keeps} <- Selections, #{id := Id} <- Keeps,
                           Pid <- gctop_text:to_pid(Id)],
    Rows = read(lists:sublist(unique(lists:append(Picks) ++ Kept), ?MAX_ROWS), Detailed, Asked),
    Traced = gctop_collections:about_heaps(),
    Own = #{title => <<"Processes">>, age_ns => Age,
            note => note(About, Selections, Small, map_get(note, Traced)),
            matched => hd([N || N <- Counts, N =/= undefined] ++ [undefined]),
            shown_only => if Small -> undefined; true -> ?SHOWN_ONLY end},
    [{heaps, Rows, maps:merge(maps:merge(Traced, cover(Rows, About)), Own)}
     | gctop_process_groups:tables(All)].

-spec note(map(), [gctop_poll:selection()], boolean(), binary() | undefined) ->
          binary() | undefined.
note(#{note := Progress}, _, _, _) ->
    Progress;
note(About, Selections, Small, OfTracing) ->
    IsFiltered = not Small andalso lists:any(fun(#{filter := F}) -> F =/= <<>> end, Selections),
    case not is_map_key(sums, About) andalso gctop_poll:wants_rows(Selections) of
        true -> <<"First sweep: listing the processes.">>;
        false when IsFiltered -> filter_note();
        false -> OfTracing
    end.

-spec filter_note() -> binary().
filter_note() ->
    case {gctop_process_groups:progress(true), gctop_names:is_complete()} of
        {undefined, true} ->
            <<"Searched pids, names, labels, initial calls, parents and applications.">>;
        {undefined, false} ->
            <<"Searched pids, names, initial calls, parents, applications and 250,000 labels.">>;
        {Progress, _} ->
            Progress
    end.

%% The rows are newer than the sweep, whose sums must not be less than theirs.
-spec cover([gctop_rank:row()], map()) -> map().
cover(Rows, #{sums := Sums} = About) ->
    OfRows = gctop_rank:sums(Rows, maps:keys(Sums)),
    About#{sums := maps:merge_with(fun(_, A, B) -> max(A, B) end, Sums, OfRows)};
cover(_, About) ->
    About.

%% The processes of one selection, and how many matched its filter.
-spec pick(gctop_poll:selection(), boolean(), gctop_poll:asked()) ->
          {[pick()], integer() | undefined}.
pick(#{limit := 0, filter := <<>>}, _, _) ->
    {[], undefined};
pick(#{sort := Field, per := Per, filter := Filter} = Selection, Small, Asked) ->
    IsIndexed = Per =:= none
        andalso (gctop_process_ranking:ranks(Field) orelse gctop_collections:ranks(Field)),
    case {Small andalso not (IsIndexed andalso Filter =:= <<>>), Filter} of
        {true, _} ->
            pick_from_all(Selection, Asked);
        {false, <<>>} ->
            {pick_among(Selection, all), undefined};
        {false, _} ->
            Among = matching(Filter),
            {pick_among(Selection, Among), gctop_process_ranking:matching(Among)}
    end.

-spec pick_from_all(gctop_poll:selection(), gctop_poll:asked()) ->
          {[pick()], integer() | undefined}.
pick_from_all(#{filter := Filter} = Selection, Asked) ->
    All = picks(gctop_process_ranking:top(Selection, ?SMALL, all)),
    Matching = gctop_rank:matching(read(All, [], Asked), Selection#{only := #{}}),
    Picks = maps:from_list([{gctop_text:term(Pid), Pick} || {Pid, _} = Pick <- All]),
    {[map_get(Id, Picks) || #{id := Id} <- gctop_rank:top(Matching, Selection)],
     if Filter =:= <<>> -> undefined; true -> length(Matching) end}.

%% Where tracing has seen too few, the minor collections that the VM counts rank the rest.
-spec pick_among(gctop_poll:selection(), gctop_process_ranking:among()) -> [pick()].
pick_among(#{limit := Limit}, {Pids, Kinds}) when map_size(Kinds) =:= 0, map_size(Pids) =< Limit ->
    [{Pid, none} || Pid <- maps:keys(Pids)];
pick_among(#{sort := Field, limit := Limit} = Selection, Among) ->
    case gctop_collections:ranks(Field) of
        true ->
            Others = pick_among(Selection#{sort := 'beam.minor_gcs'}, Among),
            Eligible = case Among of
                           all -> all;
                           {Pids, _} -> lists:usort(maps:keys(Pids) ++ [Pid || {Pid, _} <- Others])
                       end,
            Traced = [{Pid, none} || Pid <- gctop_collections:top(Selection, Eligible)],
            lists:sublist(unique(Traced ++ Others), Limit);
        false ->
            picks(gctop_process_ranking:top(Selection, Limit, Among))
    end.

-spec picks([gctop_process_ranking:found()]) -> [pick()].
picks(All) ->
    [{element(1, Found), Found} || Found <- All].

-spec unique([pick()]) -> [pick()].
unique(Picks) ->
    lists:uniq(fun({Pid, _}) -> Pid end, Picks).

%% The processes with the text in a name of their own or of their kind, and the one whose pid it is.
-spec matching(binary()) -> gctop_process_ranking:among().
matching(Filter) ->
    gctop_naming:want_labels(),
    Matches = gctop_rank:matcher(Filter),
    Spelled = gctop_text:to_pid(Filter) ++ gctop_text:to_pid(<<$<, Filter/binary, $>>>),
    Pids = [Pid || Pid <- Spelled ++ gctop_names:matching(Matches), not gctop_process:is_own(Pid),
                   process_info(Pid, status) =/= undefined],
    Kinds = [Id || {Kind, Id} <- gctop_kinds:all(), lists:any(Matches, tuple_to_list(Kind))],
    {maps:from_keys(Pids, true), maps:from_keys(Kinds, true)}.

-spec read([pick()], [pid()], gctop_poll:asked()) -> [gctop_rank:row()].
read(Picked, Detailed, #{at_ns := AskedNs, until_ms := Until}) ->
    Unread = [{row, Pid} || {Pid, _} <- lists:sublist(Picked, ?MAX_READ),
                            not gctop_process_rows:is_fresh(Pid, AskedNs)],
    gctop_readers:run(fun({row, Pid}) -> gctop_process_rows:read(Pid);
                         ({detail, Pid}) -> gctop_process_detail:read(Pid)
                      end, [{detail, Pid} || Pid <- Detailed] ++ Unread,
                      max(Until, erlang:monotonic_time(millisecond) + 5)),
    [gctop_collections:add_to_row(Pid, Row)
     || {Pid, Found} <- Picked, Row <- row(gctop_process_rows:row(Pid, AskedNs), Pid, Found)].

-spec row(gctop_rank:row() | gone | unread, pid(), gctop_process_ranking:found() | none) ->
          [gctop_rank:row()].
row(gone, _, _) -> [];
row(unread, Pid, none) -> [#{id => gctop_text:term(Pid)}];
row(unread, _, Found) -> [gctop_process_ranking:row(Found)];
row(Row, _, none) -> [Row];
row(Row, _, Found) -> [Row#{growth => gctop_process_ranking:growth(Found)}].

%% After tables/3 has had it read.
-spec detail(gctop_poll:identity()) -> gctop_json:object() | undefined.
detail(Identity) ->
    case gctop_text:to_pid(maps:get(id, Identity, <<>>)) of
        [Pid] -> gctop_process_detail:detail(Pid);
        [] -> undefined
    end.
