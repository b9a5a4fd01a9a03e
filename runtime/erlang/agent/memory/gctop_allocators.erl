%% The VM's allocators: the carriers that they have taken from the system, against the blocks in
%% use. A carrier goes back only once it is empty.
-module(gctop_allocators).
-export([read/0]).

-spec read() -> [gctop_rank:row()].
read() ->
    [Row || Allocator <- erlang:system_info(alloc_util_allocators),
            Instances <- [erlang:system_info({allocator_sizes, Allocator})], is_list(Instances),
            #{'beam.carrier_bytes' := Bytes} = Row <- [row(Allocator, Instances)], Bytes > 0].

%% A carrier can move to another allocator; its blocks count with the one that has it.
-spec row(atom(), [tuple()]) -> gctop_rank:row().
row(Allocator, Instances) ->
    Parts = [Part || {instance, _, Kinds} <- Instances, {_, Part} <- Kinds, is_list(Part)],
    Carriers = lists:sum([current(carriers_size, Part) || Part <- Parts]),
    Blocks = lists:sum([current(size, Block)
                        || Part <- Parts, {blocks, Types} <- Part, {_, Block} <- Types]),
    #{id => atom_to_binary(Allocator), name => purpose(Allocator), 'beam.carrier_bytes' => Carriers,
      'beam.block_bytes' => Blocks, 'beam.unused_bytes' => max(0, Carriers - Blocks)}.

%% A figure is a tuple of its name, its present value and perhaps its peaks.
-spec current(atom(), [tuple()]) -> integer().
current(Name, Figures) ->
    case lists:keyfind(Name, 1, Figures) of
        false -> 0;
        Figure -> element(2, Figure)
    end.

-spec purpose(atom()) -> binary().
purpose(binary_alloc) -> <<"shared binaries">>;
purpose(eheap_alloc) -> <<"process heaps">>;
purpose(ets_alloc) -> <<"ETS tables">>;
purpose(driver_alloc) -> <<"drivers and NIFs">>;
purpose(fix_alloc) -> <<"processes, monitors, timers">>;
purpose(literal_alloc) -> <<"literals, persistent terms">>;
purpose(ll_alloc) -> <<"long-lived data">>;
purpose(sl_alloc) -> <<"short-lived data">>;
purpose(temp_alloc) -> <<"temporary data">>;
purpose(std_alloc) -> <<"other data">>;
purpose(Other) -> atom_to_binary(Other).
