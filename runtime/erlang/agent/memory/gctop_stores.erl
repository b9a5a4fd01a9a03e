%% The ETS tables. Reading one takes its lock, so this too is a sampler.
-module(gctop_stores).
-behaviour(gctop_sampler).
-export([init/0, sample/1, table/2, detail/1]).

-define(MAX_ROWS, 20000).

-spec init() -> {pos_integer(), [term()], none}.
init() ->
    {2, [{min_heap_size, 10000}, {fullsweep_after, 0}], none}.

-spec sample(none) -> {elapsed, none}.
sample(none) ->
    Rows = lists:flatmap(fun row/1, ets:all()),
    Largest = lists:sort(fun(#{size_bytes := A}, #{size_bytes := B}) -> A >= B end, Rows),
    gctop_state:put(stores, lists:sublist(Largest, ?MAX_ROWS)),
    gctop_state:put(about_stores,
                    #{at_ns => gctop_units:now_ns(), population => length(Rows),
                      dropped => if length(Rows) > ?MAX_ROWS -> length(Rows) - ?MAX_ROWS;
                                    true -> undefined
                                 end,
                      sums => gctop_rank:sums(Rows, [size_bytes, entries])}),
    {elapsed, none}.

-spec row(ets:table()) -> [gctop_rank:row()].
row(Table) ->
    [#{id => id(Table), name => gctop_text:term(Name), size_bytes => gctop_units:bytes(Words),
       entries => Entries, owner => owner(Owner),
       'beam.type' => atom_to_binary(Type), 'beam.protection' => atom_to_binary(Protection),
       'beam.write_concurrency' => atom_to_binary(Writes),
       'beam.read_concurrency' => atom_to_binary(Reads)}
     || Info <- [ets:info(Table)], is_list(Info),
        #{name := Name, memory := Words, size := Entries, owner := Owner, type := Type,
          protection := Protection, write_concurrency := Writes, read_concurrency := Reads}
            <- [maps:from_list(Info)],
        not gctop_process:is_own(Owner)].

%% As ets:info/1 takes it, so that it can be pasted into a shell.
-spec id(ets:table()) -> binary().
id(Name) when is_atom(Name) -> gctop_text:literal(Name);
id(Reference) -> gctop_text:term(Reference).

-spec owner(pid()) -> binary().
owner(Pid) ->
    case process_info(Pid, registered_name) of
        {registered_name, Name} -> gctop_text:term(Name);
        _ -> gctop_text:term(Pid)
    end.

-spec table([gctop_poll:selection()], integer()) -> {gctop_json:object(), gctop_json:object()}.
table(Selections, AskedNs) ->
    {Age, About} = gctop_rank:take_age(gctop_state:get(about_stores, #{}), AskedNs),
    {Rows, Matched} = case gctop_poll:wants_rows(Selections) of
                          true -> gctop_rank:select(gctop_state:get(stores, []), [id], Selections);
                          false -> {[], undefined}
                      end,
    Note = case About =:= #{} andalso Selections =/= [] of
               true -> <<"The tables have not been read yet.">>;
               false -> undefined
           end,
    {#{stores => gctop_rank:aged(Rows, Age)},
     About#{title => <<"ETS tables">>, matched => Matched, age_ns => Age, note => Note}}.

-spec detail(gctop_poll:identity()) -> gctop_json:object() | undefined.
detail(Identity) ->
    hd([#{fields => #{type => Type, protection => Protection, write_concurrency => Writes,
                      read_concurrency => Reads}}
        || #{id := Id, 'beam.type' := Type, 'beam.protection' := Protection,
             'beam.write_concurrency' := Writes, 'beam.read_concurrency' := Reads}
               <- gctop_state:get(stores, []),
           Id =:= maps:get(id, Identity, none)] ++ [undefined]).
