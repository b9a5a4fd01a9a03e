%% The tables of a snapshot that are about the whole node, from what gctop_node_stats published.
-module(gctop_node_tables).
-export([tables/4]).

%% `Pauses' is what tracing adds to `gc'.
-spec tables(gctop_poll:poll(), map(), gctop_json:object(), integer()) -> [gctop_rank:table()].
tables(Poll, Stats, Pauses, AskedNs) ->
    {Age, _} = gctop_rank:take_age(Stats, AskedNs),
    Ranked = [{threads, maps:get(threads, Stats, []), #{title => <<"Schedulers">>, age_ns => Age}},
              {beam_restarts, gctop_restarts:rows(), #{}}],
    [gc(Stats, Pauses, Age),
     {gauges, gctop_gauges:rows(maps:get(gauges, Stats, #{})),
      #{age_ns => Age, covers => #{'beam.memory.ets_binaries' => <<"estimated">>}}},
     %% These are short, and rules read them: sending them always saves a selection each.
     {beam_allocators, maps:get(allocators, Stats, undefined), undefined},
     {beam_atom_makers, gctop_state:get(beam_atom_makers, []), undefined}
     | [{Table, Rows, maps:merge(Counts, About)}
        || {Table, All, About} <- Ranked, Selections <- [gctop_poll:selections(Table, Poll)],
           Selections =/= [] orelse Table =:= threads,
           {Rows, Counts} <- [gctop_rank:table(All, Selections)]]].

%% The counts were read a moment before the snapshot's own time, so they bring their own clock.
-spec gc(map(), gctop_json:object(), integer() | undefined) -> gctop_rank:table().
gc(#{gc := Gc, at_ns := At, counted_ns := Counted, mostly_own := MostlyOwn}, Pauses, Age) ->
    %% The VM counts collections for the whole node, the agent's among them.
    Whose = if MostlyOwn -> <<"mostly gctop's own">>; true -> undefined end,
    {gc, maps:merge(Gc, Pauses),
     #{counted_ns => At, age_ns => Age,
       covers => #{reclaimed_bytes => Whose},
       counted_by_field => #{time_ns => Counted, pause_ns => Counted},
       note => case gctop_accounting:is_sampled() of
                   true -> <<"Time is sampled, to spare this busy node, and summed over the "
                             "schedulers; a pause stops one process.">>;
                   false -> <<"Time is counted while watched, and summed over the schedulers; a "
                              "pause stops one process.">>
               end}};
gc(_, _, _) ->
    {gc, undefined, #{note => <<"The schedulers have not answered yet.">>}}.
