%% Turns a process's trace events into collections, and infers why each ran: the VM does not say.
-module(gctop_gc_reason).
-export([event/4, glossary/0]).
-export_type([pending/0, collection/0]).

-record(sizes, {need = 0 :: integer(), block = 0 :: integer(), used = 0 :: integer(),
                stack = 0 :: integer(), fragments = 0 :: integer(), recent = 0 :: integer(),
                old_block = 0 :: integer(), old_used = 0 :: integer(),
                vheap = 0 :: integer(), vheap_block = 0 :: integer(),
                old_vheap = 0 :: integer(), old_vheap_block = 0 :: integer()}).

-opaque pending() :: {minor | major, atom(), integer(), #sizes{}} | {aborted, atom()}.
%% Kind, reason, the end in monotonic time, how long it took, words allocated and reclaimed.
-type collection() :: {minor | major, atom(), integer(), integer(), integer(), integer()}.

%% The JIT collects while a few words are still free, which it keeps for calls.
-define(RESERVED_WORDS, 8).

-spec event(atom(), [{atom(), integer()}], integer(), pending() | none) ->
          {pending, pending()} | {done, collection()} | none.
event(Event, Info, Ns, Pending) ->
    Sizes = sizes(Info),
    case {Event, Pending} of
        {gc_minor_start, _} -> {pending, {minor, pressure(Sizes), Ns, Sizes}};
        {gc_major_start, {aborted, Reason}} -> {pending, {major, Reason, Ns, Sizes}};
        {gc_major_start, _} -> {pending, {major, direct_major(pressure(Sizes)), Ns, Sizes}};
        {gc_minor_end, {minor, Reason, _, Before}} ->
            case is_aborted(Before, Sizes) of
                true -> {pending, {aborted, escalation(Sizes, Reason)}};
                false -> done(Pending, Ns, Sizes)
            end;
        {gc_major_end, {major, _, _, _}} -> done(Pending, Ns, Sizes);
        _ -> none
    end.

-spec sizes([{atom(), integer()}]) -> #sizes{}.
sizes([{wordsize, Need}, {old_heap_block_size, OldBlock}, {heap_block_size, Block},
       {mbuf_size, Fragments}, {recent_size, Recent}, {stack_size, Stack}, {old_heap_size, OldUsed},
       {heap_size, Used}, {bin_vheap_size, Vheap}, {bin_vheap_block_size, VheapBlock},
       {bin_old_vheap_size, OldVheap}, {bin_old_vheap_block_size, OldVheapBlock} | _]) ->
    #sizes{need = Need, block = Block, used = Used, stack = Stack, fragments = Fragments,
           recent = Recent, old_block = OldBlock, old_used = OldUsed, vheap = Vheap,
           vheap_block = VheapBlock, old_vheap = OldVheap, old_vheap_block = OldVheapBlock};
sizes(Info) ->
    %% The order above is that of every release so far, but no promise.
    Keys = [wordsize, old_heap_block_size, heap_block_size, mbuf_size, recent_size, stack_size,
            old_heap_size, heap_size, bin_vheap_size, bin_vheap_block_size, bin_old_vheap_size,
            bin_old_vheap_block_size],
    sizes([{Key, proplists:get_value(Key, Info, 0)} || Key <- Keys]).

-spec pressure(#sizes{}) -> atom().
pressure(#sizes{need = Need, block = Block, used = Used, stack = Stack, fragments = Fragments,
                vheap = Vheap, vheap_block = VheapBlock}) ->
    Free = Block - Used - Stack,
    if
        Vheap > VheapBlock -> 'binary vheap';
        Need > 0, Need + ?RESERVED_WORDS > Free -> 'heap full';
        Fragments > 0, Fragments + ?RESERVED_WORDS > Free -> 'heap fragments';
        ?RESERVED_WORDS > Free -> 'heap full';
        true -> forced
    end.

-spec direct_major(atom()) -> atom().
direct_major(forced) -> forced;
direct_major(_) -> fullsweep_after.

%% A minor collection that cannot promote gives up before it moves anything, and a major one
%% follows. On an empty young heap a real one moves nothing either; there the VM's own test decides.
-spec is_aborted(#sizes{}, #sizes{}) -> boolean().
is_aborted(#sizes{used = Used, recent = Recent, old_used = OldUsed},
           #sizes{need = 0, used = Used, recent = Recent, old_used = OldUsed} = After) ->
    Used > 0 orelse After#sizes.old_block =:= 0
        orelse After#sizes.old_vheap >= After#sizes.old_vheap_block;
is_aborted(_, _) ->
    false.

%% With no old heap and nothing to promote, as in a new process, the trigger is the whole reason.
-spec escalation(#sizes{}, atom()) -> atom().
escalation(#sizes{old_block = 0}, Trigger) -> Trigger;
escalation(#sizes{old_vheap = Vheap, old_vheap_block = Block}, _) when Vheap >= Block ->
    'old vheap full';
escalation(_, _) -> 'old heap full'.

%% In an end event, `wordsize' is what was reclaimed. All that the process allocated since its last
%% collection was either reclaimed now, or added to what survives.
-spec done(pending(), integer(), #sizes{}) -> {done, collection()}.
done({Kind, Reason, StartNs, Before}, EndNs, #sizes{need = Reclaimed} = After) ->
    Survivors = fun(#sizes{recent = Recent, old_used = Old}) -> Recent + Old end,
    Allocated = Reclaimed + Survivors(After) - Survivors(Before),
    {done, {Kind, Reason, EndNs, max(0, EndNs - StartNs), max(0, Allocated), max(0, Reclaimed)}}.

-spec glossary() -> #{atom() => binary()}.
glossary() ->
    #{'heap full' =>
          <<"The young heap had no room for a new term. A larger min_heap_size makes it rarer.">>,
      'heap fragments' =>
          <<"Messages or the results of BIFs, held outside the heap, outgrew its free space.">>,
      'binary vheap' =>
          <<"The process took on more shared binaries than its virtual binary heap allows "
            "(min_bin_vheap_size).">>,
      'old heap full' =>
          <<"The old heap had no room for the survivors, so all live data was copied.">>,
      'old vheap full' =>
          <<"Long-lived shared binaries outgrew the old virtual binary heap, so all live data "
            "was copied.">>,
      fullsweep_after =>
          <<"The process had used up its fullsweep_after minor collections. An explicit "
            "collection of a nearly full heap looks the same.">>,
      forced =>
          <<"Nothing was full: erlang:garbage_collect was called, or a module was purged.">>,
      gctop => <<"Collections of the gctop agent's own processes.">>}.
