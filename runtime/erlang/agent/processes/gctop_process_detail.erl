%% The detail of one process: its settings, its place in the tree, its stack and its binaries.
-module(gctop_process_detail).
-export([create/0, prune/0, read/1, detail/1]).

-define(UNUSED_NS, 30000000000).
%% The lists of links and binaries can be long. After a read, the process rests for this many times
%% what it took.
-define(REST_FACTOR, 200).
-define(MAX_REST_NS, 20000000000).
%% Listing its binaries stops a process, for about 50 ms at this many.
-define(MAX_BINARIES, 200000).
-define(MIN_WORDS_PER_BINARY, 8).
-define(MAX_LINKS_NAMED, 8).
-define(MAX_ANCESTORS, 8).

-spec create() -> ok.
create() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    ok.

-spec prune() -> ok.
prune() ->
    Limit = gctop_units:now_ns() - ?UNUSED_NS,
    _ = ets:select_delete(?MODULE, [{{'_', '$1', '_'}, [{'<', '$1', Limit}], [true]}]),
    ok.

-spec detail(pid()) -> gctop_json:object() | undefined.
detail(Pid) ->
    hd([Detail || {_, _, Detail} <- ets:lookup(?MODULE, Pid)] ++ [undefined]).

%% In a reader, since it can block.
-spec read(pid()) -> boolean().
read(Pid) ->
    Now = gctop_units:now_ns(),
    case {process_info(Pid, status), ets:lookup(?MODULE, Pid)} of
        {undefined, _} -> ets:delete(?MODULE, Pid);
        {_, [{_, Next, _}]} when Next > Now -> false;
        _ -> gctop_wakeups:credit_ns(rows) > 0 andalso wake(Pid, Now)
    end.

-spec wake(pid(), integer()) -> true.
wake(Pid, Started) ->
    Items = [current_stacktrace, garbage_collection, message_queue_data, priority, initial_call,
             parent, links] ++ [binary || has_few_binaries(Pid)],
    #{current_stacktrace := Stack, initial_call := Call, parent := Parent, links := Links} = Info =
        maps:from_list(gctop_wakeups:read(Pid, Items)),
    Fields = (settings(Info))#{initial_call => gctop_text:call(Call), parent => name(Parent),
                               supervisor => supervisor(Parent, ?MAX_ANCESTORS),
                               application => gctop_kinds:application(Pid),
                               names => case gctop_names:aliases(Pid) of
                                            [] -> undefined;
                                            Names -> gctop_text:join(lists:sublist(Names, 8))
                                        end,
                               links => links(Links), binaries => binaries(Info)},
    Now = gctop_units:now_ns(),
    Rest = min((Now - Started) * ?REST_FACTOR, ?MAX_REST_NS),
    ets:insert(?MODULE, {Pid, Now + Rest, #{fields => Fields, stack => gctop_frames:stack(Stack)}}).

-spec settings(map()) -> gctop_json:object().
settings(#{garbage_collection := Settings, message_queue_data := Mailbox, priority := Priority}) ->
    #{min_heap_size := Least, min_bin_vheap_size := LeastVheap, fullsweep_after := Minors,
      max_heap_size := #{size := Most, kill := Kill}} = maps:from_list(Settings),
    Words = fun(N) -> gctop_text:concat([N, " words"]) end,
    #{min_heap_size => Words(Least), min_bin_vheap_size => Words(LeastVheap),
      fullsweep_after => integer_to_binary(Minors),
      max_heap_size => if Most =:= 0 -> <<"none">>;
                          Kill -> <<(Words(Most))/binary, ", then killed">>;
                          true -> Words(Most)
                       end,
      message_queue_data => Mailbox, priority => Priority}.

-spec name(term()) -> binary().
name(Pid) when is_pid(Pid), node(Pid) =:= node() ->
    gctop_names:ensure(rows, Pid),
    gctop_names:name_and_pid(Pid);
name(Other) ->
    gctop_text:term(Other).

%% The nearest ancestor that is one.
-spec supervisor(term(), non_neg_integer()) -> binary() | undefined.
supervisor(Pid, Depth) when is_pid(Pid), node(Pid) =:= node(), Depth > 0 ->
    Name = name(Pid),
    Call = gctop_names:call(Pid),
    case {is_binary(Call) andalso binary:match(Call, [<<" (supervisor)">>, <<"supervisor2:">>]),
          process_info(Pid, parent)} of
        {{_, _}, _} -> Name;
        {_, {parent, Parent}} -> supervisor(Parent, Depth - 1);
        _ -> undefined
    end;
supervisor(_, _) ->
    undefined.

-spec links([pid() | port()]) -> binary().
links([]) ->
    <<"none">>;
links(Links) ->
    More = length(Links) - ?MAX_LINKS_NAMED,
    gctop_text:join([name(Link) || Link <- lists:sublist(Links, ?MAX_LINKS_NAMED)]
                    ++ [gctop_text:concat(["and ", More, " more"]) || More > 0]).

%% Each one takes room in the heap as well as in the virtual binary heap.
-spec has_few_binaries(pid()) -> boolean().
has_few_binaries(Pid) ->
    {_, Sizes} = process_info(Pid, garbage_collection_info),
    Sum = fun(Keys) -> lists:sum([proplists:get_value(Key, Sizes) || Key <- Keys]) end,
    min(Sum([heap_size, old_heap_size, mbuf_size]), Sum([bin_vheap_size, bin_old_vheap_size]))
        =< ?MAX_BINARIES * ?MIN_WORDS_PER_BINARY.

%% The VM lists a binary once for each reference to it.
-spec binaries(map()) -> binary().
binaries(#{binary := References}) ->
    case [Bytes || {_, Bytes, _} <- lists:ukeysort(1, References)] of
        [] -> <<"none">>;
        Sizes -> gctop_text:concat([lists:sum(Sizes), " bytes in ", length(Sizes),
                                    ", each counted once; the largest has ", lists:max(Sizes)])
    end;
binaries(_) ->
    <<"not listed: there may be so many that it would stop the process">>.
