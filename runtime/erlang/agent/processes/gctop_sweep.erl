%% Keeps the process table up to date, at a pace that keeps to its share of a core.
-module(gctop_sweep).
-behaviour(gctop_sampler).
-export([init/0, sample/1, clear/0, longest_mailbox/0]).
-include("gctop_process_table.hrl").

-define(FIRST_PERCENT, 50).
-define(BURST_MS, 50).
%% A scheduler spins before it sleeps, so rests are few and long.
-define(MIN_REST_MS, 400).
-define(BUSIEST, 500).
%% However quiet the node seems, every process and its mailbox is read this often.
-define(THOROUGH_NS, 10000000000).
-define(MAX_AGE_NS, 120000000000).

-record(sweeper, {generation = 0 :: integer(), at_ns = 0 :: integer(), thorough_ns = 0 :: integer(),
                  budget = none :: none | {pos_integer(), gctop_budget:budget()},
                  baseline = none :: gctop_activity:mark(),
                  counters = #{} :: gctop_process_groups:counters()}).

-record(pass, {key :: {integer(), integer()}, cursor :: gctop_merge:cursor(),
               budget :: gctop_budget:budget(), listed :: integer(), count = 0 :: integer()}).

%% Each scheduler has allocators of its own, which keep what is freed. A sweep that moved among
%% them would leave the memory of a whole table in each.
-spec init() -> {pos_integer(), [term()], #sweeper{}}.
init() ->
    {100, [{min_heap_size, 50000}, {fullsweep_after, 0}, {scheduler, 1}], #sweeper{}}.

%% Once the sweep has ended.
-spec clear() -> ok.
clear() ->
    gctop_process_table:clear(),
    gctop_process_groups:clear(),
    gctop_kinds:clear(),
    gctop_names:clear().

%% Unknown unless a whole sweep has ended lately.
-spec longest_mailbox() -> non_neg_integer() | undefined.
longest_mailbox() ->
    Oldest = gctop_units:now_ns() - ?MAX_AGE_NS,
    case gctop_process_table:about() of
        #{at_ns := At} when At > Oldest -> gctop_process_ranking:longest_mailbox();
        _ -> undefined
    end.

-spec sample(#sweeper{}) -> {paced, #sweeper{}}.
sample(#sweeper{at_ns = Last} = Sweeper) ->
    {Percent, Budget} = budget(Sweeper),
    Started = gctop_units:now_ns(),
    {#sweeper{baseline = Baseline} = Swept, Spent} = update(Started, Budget, Sweeper),
    Caused = gctop_naming:run(),
    Named = gctop_units:now_ns(),
    Kinds = gctop_process_table:kinds(),
    Counters = gctop_process_groups:publish(Kinds, Started,
                                            if Last > 0 -> Started - Last; true -> 0 end,
                                            Sweeper#sweeper.counters),
    #sums{members = Count} = Sums =
        lists:foldl(fun gctop_process_table:add/2, #sums{}, maps:values(Kinds)),
    gctop_process_table:publish(#{at_ns => Started, sums => Sums,
                                  generation => Swept#sweeper.generation}),
    gctop_collections:prune(),
    gctop_tracer:offer(fun() -> gctop_process_ranking:busiest(?BUSIEST) end),
    _ = Swept#sweeper.thorough_ns =:= Started andalso gctop_names:prune(),
    {paced, Swept#sweeper{at_ns = Started, counters = Counters,
                          baseline = gctop_activity:explain(Caused, Baseline),
                          budget = {Percent, charge(Named, Count * 100 + 2000000, Spent)}}}.

%% Also rests, if the last sweep has overdrawn it.
-spec budget(#sweeper{}) -> {pos_integer(), gctop_budget:budget()}.
budget(#sweeper{generation = Generation, budget = Earlier}) ->
    Percent = case Generation of
                  0 -> max(?FIRST_PERCENT, gctop_options:get(sweep_percent));
                  _ -> gctop_options:get(sweep_percent)
              end,
    case Earlier of
        {Percent, Kept} -> {Percent, rest(Kept)};
        _ -> {Percent, gctop_budget:new(Percent, ?BURST_MS)}
    end.

-spec update(integer(), gctop_budget:budget(), #sweeper{}) -> {#sweeper{}, gctop_budget:budget()}.
update(Started, Budget, #sweeper{baseline = Baseline, thorough_ns = Thorough} = Sweeper)
  when Started - Thorough < ?THOROUGH_NS ->
    case gctop_activity:check(Baseline) of
        {quiet, Next} ->
            Mail = lists:sum([update_active(Key, Pids, Started)
                              || {{Pids, _}, Key} <- gctop_process_table:column(#chunk.active)]),
            Plausible = erlang:system_info(process_count) * 250 + Mail * 50,
            {Sweeper#sweeper{baseline = Next}, charge(Started, Plausible, Budget)};
        changed ->
            update_all(Started, reductions, Budget, Sweeper)
    end;
update(Started, Budget, Sweeper) ->
    update_all(Started, mailbox, Budget, Sweeper#sweeper{thorough_ns = Started}).

%% Returns the messages in the chunk's mailboxes, which make reading it cost more.
-spec update_active(term(), [pid()], integer()) -> integer().
update_active(Key, [], Started) ->
    true = gctop_process_table:touch(Key, Started),
    0;
update_active(Key, _, Started) ->
    [#chunk{at_ns = At} = Chunk] = gctop_process_table:chunk(Key),
    {Pids, Records} = gctop_merge:within(Chunk),
    gctop_process_table:insert(Key, Started, Started - At, list_to_tuple(Pids), Records).

-spec update_all(integer(), gctop_merge:depth(), gctop_budget:budget(), #sweeper{}) ->
          {#sweeper{}, gctop_budget:budget()}.
update_all(Started, Depth, Budget, #sweeper{generation = Last, at_ns = At} = Sweeper) ->
    Mark = gctop_activity:mark(),
    {Lister, Listed} = gctop_pid_list:start(),
    Keys = [Key || {_, Key} <- gctop_process_table:column(#chunk.at_ns)],
    #pass{cursor = Cursor, budget = Spent} =
        sweep(Lister, #pass{key = {Last + 1, 0}, cursor = gctop_merge:start(Keys, At, Depth),
                            listed = Listed, budget = charge(Started, Listed * 200, Budget)}),
    gctop_process_table:delete(gctop_merge:rest(Cursor)),
    {Sweeper#sweeper{generation = Last + 1, baseline = gctop_activity:baseline(Mark)}, Spent}.

-spec sweep(pid(), #pass{}) -> #pass{}.
sweep(Lister, #pass{key = {Generation, Index} = Key, count = Count} = Pass) ->
    Started = gctop_units:now_ns(),
    case gctop_pid_list:next(Lister) of
        [] ->
            Pass;
        Listed ->
            {Pids, Records, Moved} = gctop_merge:next(Listed, Pass#pass.cursor),
            Window = case Generation of 1 -> 0; _ -> Started - gctop_merge:old_at_ns(Moved) end,
            Mail = gctop_process_table:insert(Key, Started, Window, list_to_tuple(Pids), Records),
            {Spent, Cursor} = gctop_merge:take_spent(Moved),
            gctop_process_table:delete(Spent),
            Read = Count + length(Pids),
            _ = Generation =:= 1
                andalso gctop_process_table:publish(#{progress => {Read, Pass#pass.listed}}),
            Budget = rest(charge(Started, length(Listed) * 5000 + Mail * 50, Pass#pass.budget)),
            sweep(Lister, Pass#pass{key = {Generation, Index + 1}, cursor = Cursor, count = Read,
                                    budget = Budget})
    end.

%% Wall time stands in for CPU time, but not beyond what the work can cost: the rest was spent
%% waiting for a scheduler, or for a process in a long collection.
-spec charge(integer(), integer(), gctop_budget:budget()) -> gctop_budget:budget().
charge(StartedNs, PlausibleNs, Budget) ->
    gctop_budget:charge(min(gctop_units:now_ns() - StartedNs, PlausibleNs), Budget).

-spec rest(gctop_budget:budget()) -> gctop_budget:budget().
rest(Budget) ->
    Ms = gctop_budget:rest_ms(Budget),
    _ = Ms >= ?MIN_REST_MS andalso not gctop_state:get(finishing, false) andalso timer:sleep(Ms),
    Budget.
