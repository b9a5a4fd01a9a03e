%% The table of processes: ranks them all by the process table or by traced collections, then reads the
%% winners afresh.
-module(gctop_heaps).
-export([is_small/0, table/3, detail/1]).

%% Up to this many processes, any column can rank and filter, because all can be read in full.
-define(SMALL, 2000).
%% Rows read afresh for one poll, and rows sent; the rest are as the sweep saw them.
-define(MAX_READ, 2000).
-define(MAX_ROWS, 10000).

-define(SHOWN_ONLY, [name, used_bytes, live_bytes, limit_bytes, 'beam.young_bytes',
                     'beam.stack_bytes', 'beam.memory_bytes', 'beam.min_heap_size',
                     'beam.function', 'beam.status']).

-spec is_small() -> boolean().
is_small() ->
    erlang:system_info(process_count) =< ?SMALL.

-spec table([gctop_poll:selection()], [pid()], gctop_poll:asked()) ->
          {gctop_json:object(), gctop_json:object()}.
table(Selections, Detailed, #{at_ns := AskedNs} = Asked) ->
    Small = is_small(),
    %% Before the ranking, or a sweep that ended meanwhile would pass an old one off as fresh.
    {Age, About} = gctop_rank:take_age(gctop_process_table:about(), AskedNs),
    {Picks, Counts} = lists:unzip([pick(Selection, Small, Asked) || Selection <- Selections]),
    Kept = [Pid || #{keep := Keeps} <- Selections, #{id := Id} <- Keeps,
                   Pid <- gctop_text:to_pid(Id)],
    Union = lists:append(Picks) ++ [{Pid, none} || Pid <- Kept],
    Picked = lists:sublist(lists:uniq(fun({Pid, _}) -> Pid end, Union), ?MAX_ROWS),
    Rows = [Row || {_, Row} <- read(Picked, Detailed, Asked)],
    Traced = gctop_collections:about_heaps(),
    Note = case {About, gctop_poll:wants_rows(Selections)} of
               {#{note := Progress}, _} -> Progress;
               {_, true} when not is_map_key(sums, About) ->
                   <<"First sweep: listing the processes.">>;
               _ -> map_get(note, Traced)
           end,
    {#{heaps => Rows},
     maps:merge(Traced,
                (cover(Rows, About))#{
                       title => <<"Processes">>, note => Note, age_ns => Age,
                       matched => hd([N || N <- Counts, N =/= undefined] ++ [undefined]),
                       shown_only => if Small -> undefined; true -> ?SHOWN_ONLY end})}.

%% The rows are newer than the sweep, whose sums must not be less than theirs.
-spec cover([gctop_rank:row()], map()) -> map().
cover(Rows, #{sums := Sums} = About) ->
    OfRows = gctop_rank:sums(Rows, maps:keys(Sums)),
    About#{sums := maps:merge_with(fun(_, A, B) -> max(A, B) end, Sums, OfRows)};
cover(_, About) ->
    About.

%% The processes of one selection, each with what the process table has of it, and how many matched.
-spec pick(gctop_poll:selection(), boolean(), gctop_poll:asked()) ->
          {[{pid(), gctop_process_table:find() | none}], integer() | undefined}.
pick(#{limit := 0, filter := <<>>}, _, _) ->
    {[], undefined};
pick(#{sort := Field, per := Per, filter := Filter} = Selection, Small, Asked) ->
    IsIndexed =
        Per =:= none andalso (gctop_process_table:ranks(Field) orelse gctop_collections:ranks(Field)),
    case {Small andalso not (IsIndexed andalso Filter =:= <<>>), Filter} of
        {true, _} -> pick_from_all(Selection, Asked);
        {false, <<>>} -> {pick_among(Selection, all), undefined};
        {false, _} -> Named = named(Filter), {pick_among(Selection, Named), length(Named)}
    end.

-spec pick_from_all(gctop_poll:selection(), gctop_poll:asked()) ->
          {[{pid(), gctop_process_table:find() | none}], integer() | undefined}.
pick_from_all(#{filter := Filter} = Selection, Asked) ->
    All = found(gctop_process_table:top(Selection, ?SMALL, all)),
    Matching =
        gctop_rank:matching([Row || {_, Row} <- read(All, [], Asked)], Selection#{only := #{}}),
    Picks = maps:from_list([{gctop_text:term(Pid), Pick} || {Pid, _} = Pick <- All]),
    {[map_get(Id, Picks) || #{id := Id} <- gctop_rank:top(Matching, Selection)],
     if Filter =:= <<>> -> undefined; true -> length(Matching) end}.

%% Where tracing has seen too few, the minor collections that the VM counts rank the rest.
-spec pick_among(gctop_poll:selection(), all | [pid()]) -> [{pid(), gctop_process_table:find() | none}].
pick_among(#{limit := Limit}, Among) when length(Among) =< Limit ->
    [{Pid, none} || Pid <- Among];
pick_among(#{sort := Field, limit := Limit} = Selection, Among) ->
    case gctop_collections:ranks(Field) of
        true ->
            Traced = [{Pid, none} || Pid <- gctop_collections:top(Selection, Among)],
            Others = [Pick || length(Traced) < Limit,
                              Pick <- pick_among(Selection#{sort := 'beam.minor_gcs'}, Among)],
            lists:sublist(lists:uniq(fun({Pid, _}) -> Pid end, Traced ++ Others), Limit);
        false ->
            found(gctop_process_table:top(Selection, Limit, Among))
    end.

-spec found([gctop_process_table:find()]) -> [{pid(), gctop_process_table:find()}].
found(Finds) ->
    [{element(1, Find), Find} || Find <- Finds].

%% Those whose registered name has the text, and the one whose pid it is.
-spec named(binary()) -> [pid()].
named(Filter) ->
    Pattern = binary:compile_pattern(Filter),
    Registered = [whereis(Name) || Name <- registered(),
                                   binary:match(gctop_text:lower(gctop_text:term(Name)), Pattern)
                                       =/= nomatch],
    Spelled = gctop_text:to_pid(Filter) ++ gctop_text:to_pid(<<$<, Filter/binary, $>>>),
    [Pid || Pid <- lists:usort(Spelled ++ Registered), is_pid(Pid), not gctop_process:is_own(Pid)].

-spec read([{pid(), gctop_process_table:find() | none}], [pid()], gctop_poll:asked()) ->
          [{pid(), gctop_rank:row()}].
read(Picked, Detailed, #{at_ns := AskedNs, until_ms := Until}) ->
    Unread = [Pid || {Pid, _} <- lists:sublist(Picked, ?MAX_READ),
                     not gctop_process_rows:is_fresh(Pid, AskedNs)],
    gctop_process_rows:read(Unread, Detailed, max(5, Until - erlang:monotonic_time(millisecond))),
    [{Pid, gctop_collections:add_to_row(Pid, Row)}
     || {Pid, Find} <- Picked, Row <- row(gctop_process_rows:row(Pid, AskedNs), Pid, Find)].

-spec row(gctop_rank:row() | gone | unread, pid(), gctop_process_table:find() | none) ->
          [gctop_rank:row()].
row(gone, _, _) -> [];
row(unread, Pid, none) -> [#{id => gctop_text:term(Pid)}];
row(unread, _, Find) -> [gctop_process_table:row(Find)];
row(Row, _, none) -> [Row];
row(Row, _, Find) -> [Row#{growth => gctop_process_table:growth(Find)}].

%% After table/3 has had it read.
-spec detail(gctop_poll:identity()) -> gctop_json:object() | undefined.
detail(Identity) ->
    case gctop_text:to_pid(maps:get(id, Identity, <<>>)) of
        [Pid] -> gctop_process_rows:detail(Pid);
        [] -> undefined
    end.
