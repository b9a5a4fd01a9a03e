%% The hello: who this node is, its settings, and the columns that only the BEAM has.
-module(gctop_hello).
-export([create/0, hello/0, name/0]).

%% Reads once what needs a descriptor or another process, which a hello cannot count on.
-spec create() -> ok.
create() ->
    gctop_state:put(instance, integer_to_binary(os:system_time())),
    gctop_state:put(program, program()),
    gctop_state:put(ppid, parent_pid()),
    gctop_state:put(has_lcnt_build, gctop_lcnt:is_installed()).

-spec hello() -> gctop_json:object().
hello() ->
    #{gctop => 1, runtime => erlang, version => version(), pid => list_to_integer(os:getpid()),
      ppid => gctop_state:get(ppid, undefined), name => name(),
      instance => gctop_state:get(instance, undefined),
      settings => maps:merge(settings(), gctop_options:settings()),
      pause_scope => heap, explicit_reason => forced,
      max_selections => gctop_poll:max_selections(), groupings => #{locks => [class, owner]},
      glossary => gctop_gc_reason:glossary(),
      columns => [#{table => Table, key => Key, label => Label, unit => Unit, type => Type,
                    priority => Priority, help => Help}
                  || {Table, Key, Label, Unit, Type, Priority, Help} <- columns()]}.

-spec version() -> binary().
version() ->
    list_to_binary(erlang:system_info(otp_release)).

-spec parent_pid() -> integer() | undefined.
parent_pid() ->
    try gctop_listener:status(<<"PPid">>) of [Pid] -> Pid catch _:_ -> undefined end.

%% A node can be given its name at any time.
-spec name() -> binary().
name() ->
    case is_alive() of
        true -> gctop_text:term(node());
        false -> gctop_state:get(program, <<>>)
    end.

%% The release, else the script.
-spec program() -> binary().
program() ->
    Scripts = [filename:basename(Word) || Word <- lists:sublist(init:get_plain_arguments(), 16),
                                          filelib:is_regular(Word)],
    Name = hd([Name || Name <- [os:getenv("RELEASE_NAME", "") | Scripts], Name =/= ""] ++ ["erl"]),
    gctop_text:term(unicode:characters_to_binary(Name)).

-spec settings() -> #{atom() => binary()}.
settings() ->
    #{min_heap_size := Heap, min_bin_vheap_size := Vheap, fullsweep_after := Minors} =
        maps:from_list(erlang:system_info(garbage_collection)),
    #{size := Most} = erlang:system_info(max_heap_size),
    Info = fun erlang:system_info/1,
    maps:map(fun(_, Value) -> gctop_text:term(Value) end,
             #{'+hms' => Heap, '+hmbs' => Vheap, '+hmax' => Most, 'ERL_FULLSWEEP_AFTER' => Minors,
               '+hmqd' => Info(message_queue_data),
               '+S' => gctop_text:concat([Info(schedulers), ":", Info(schedulers_online)]),
               '+P' => Info(process_limit), '-emu_type' => Info(build_type),
               '-emu_flavor' => Info(emu_flavor)}).

-spec columns() -> [{atom(), atom(), atom(), atom(), atom(), 1..9, binary()}, ...].
columns() ->
    [{heaps, 'beam.mailbox', 'MSGQ', count, gauge, 1, <<"Messages waiting in its mailbox.">>},
     {heaps, 'beam.reductions', 'REDS', count, counter, 2,
      <<"Reductions, the VM's unit of work; about one for each function call.">>},
     {heaps, 'beam.function', 'FUNCTION', text, gauge, 4, <<"The function that it is in.">>},
     {heaps, 'beam.vheap_bytes', 'BINARIES', bytes, gauge, 3,
      <<"Its binary vheap: the shared binaries that it refers to, which others may too.">>},
     {heaps, 'beam.memory_bytes', 'MEMORY', bytes, gauge, 5,
      <<"Heap, stack, mailbox and bookkeeping, without shared binaries.">>},
     {heaps, 'beam.status', 'STATUS', text, gauge, 6,
      <<"Running, runnable, waiting, suspended or garbage_collecting.">>},
     {heaps, 'beam.young_bytes', 'YOUNG', bytes, gauge, 7,
      <<"Its young heap, which includes the stack.">>},
     {heaps, 'beam.stack_bytes', 'STACK', bytes, gauge, 7, <<"Its stack.">>},
     {heaps, 'beam.minor_gcs', 'MINORS', count, gauge, 7,
      <<"Minor collections since its last major one, by the VM's count; needs no tracing.">>},
     {heaps, 'beam.major_gcs', 'MAJORS', count, counter, 8,
      <<"How many of its traced collections were major; the others were minor.">>},
     {heaps, 'beam.major_ns', 'MAJOR TIME', ns, counter, 9,
      <<"The part of its traced collection time that went to major ones.">>},
     {heaps, 'beam.min_heap_size', 'MIN HEAP', count, gauge, 9, <<"Its min_heap_size, in words.">>},
     {locks, 'beam.hottest', 'HOTTEST', text, gauge, 3,
      <<"The lock of this class that was waited for the most: a table, a process or a number.">>},
     {locks, 'beam.write_concurrency', 'WRITE CONC', text, gauge, 7,
      <<"The write_concurrency of the contended ETS table.">>},
     {threads, 'beam.busy', 'BUSY%', percent, gauge, 1,
      <<"The share of time that it worked, without spinning.">>},
     {threads, 'beam.in_gc', 'GC%', percent, gauge, 1, <<"The share of time that it collected.">>},
     {threads, 'beam.run_queue', 'RUNQ', count, gauge, 1,
      <<"Processes and ports that wait for this scheduler.">>},
     {stores, 'beam.type', 'TYPE', text, gauge, 4, <<"set, ordered_set, bag or duplicate_bag.">>},
     {stores, 'beam.write_concurrency', 'WRITE CONC', text, gauge, 4,
      <<"Whether writers lock only a part of the table.">>},
     {stores, 'beam.read_concurrency', 'READ CONC', text, gauge, 5,
      <<"Whether its lock favours readers.">>},
     {stores, 'beam.protection', 'ACCESS', text, gauge, 6, <<"public, protected or private.">>}].
