%% The hello: who this node is, its settings, and what it can be asked.
-module(gctop_hello).
-export([create/0, hello/0, name/0]).

%% Reads once what needs a descriptor or another process, which a hello cannot count on.
-spec create() -> ok.
create() ->
    gctop_state:put(instance, integer_to_binary(os:system_time())),
    gctop_state:put(program, program()),
    gctop_state:put(ppid, parent_pid()),
    gctop_state:put(lcnt_source, gctop_lcnt:source()).

-spec hello() -> gctop_json:object().
hello() ->
    Declared = gctop_own_tables:declared(),
    #{gctop => 1, runtime => erlang, version => version(), pid => list_to_integer(os:getpid()),
      ppid => gctop_state:get(ppid, undefined), name => name(),
      instance => gctop_state:get(instance, undefined),
      settings => maps:merge(settings(), gctop_options:settings()),
      pause_scope => heap, explicit_reason => forced,
      max_selections => gctop_poll:max_selections(), groupings => gctop_poll:groupings(),
      selectable => [holders],
      glossary => gctop_gc_reason:glossary(),
      tables => gctop_columns:tables(Declared), columns => gctop_columns:columns(Declared)}.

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
