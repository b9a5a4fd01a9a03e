%% The lock counters of a lock-counting VM. Never clears them and never sets copy_save: they are
%% the user's, and copy_save keeps kilobytes for each dead process.
-module(gctop_lcnt).
-export([is_counting/0, source/0, how_to_count/0, is_too_large/0]).
-export([narrow_mask/0, restore_mask/1, mask/0, collect/0]).
-export_type([key/0, counts/0, lock/0]).

%% A class, and the term that the VM tells its locks apart by.
-type key() :: {atom(), term()}.
%% Tries, collisions, nanoseconds waited, and their histogram, which is {} until there is a wait.
-type counts() :: {integer(), integer(), integer(), tuple()}.
%% How many locks share the key, their counts, and the places where they were waited for.
-type lock() :: {pos_integer(), counts(), [{{atom(), integer()}, integer(), integer()}]}.

%% A collect takes about 30 µs and 6 kB for each process, in one piece.
-define(MAX_OWNERS, 5000).

-spec is_counting() -> boolean().
is_counting() ->
    erlang:system_info(lock_counting).

%% Where a lock-counting VM can come from. Unless one is installed, -emu_type lcnt keeps a node from
%% booting. The script builds Debian's OTP alone.
-spec source() -> installed | script | none.
source() ->
    Folder = os:getenv("BINDIR", ""),
    Names = ["beam.lcnt.smp", "beam.lcnt." ++ atom_to_list(erlang:system_info(emu_flavor))],
    case {[Name || Name <- Names, filelib:is_regular(filename:join(Folder, Name))],
          init:get_argument(root)} of
        {[_ | _], _} -> installed;
        {[], {ok, [["/usr/lib/erlang"]]}} -> script;
        _ -> none
    end.

%% A sentence on how to get the VM's own locks counted.
-spec how_to_count() -> binary().
how_to_count() ->
    case {gctop_state:get(lcnt_source, none), gctop_state:get(bundle_path, none)} of
        {installed, _} ->
            <<"For the VM's own locks, start the node with -emu_type lcnt.">>;
        {script, [_ | _] = Bundle} ->
            Prefix = filename:dirname(filename:dirname(filename:dirname(list_to_binary(Bundle)))),
            gctop_text:concat(["For the VM's own locks, use the VM built by ",
                               gctop_text:term(Prefix), "/libexec/gctop/erlang-lcnt-vm."]);
        _ ->
            <<"The VM's own locks need an OTP that is built for lock counting.">>
    end.

-spec is_too_large() -> boolean().
is_too_large() ->
    is_counting() andalso crowded() =/= [].

%% The categories in the mask that have too many locks to collect.
-spec crowded() -> [atom()].
crowded() ->
    [Category || {Category, Item} <- [{process, process_count}, {io, port_count}],
                 erlang:system_info(Item) > ?MAX_OWNERS, lists:member(Category, mask())].

-spec mask() -> [atom()].
mask() ->
    erts_debug:lcnt_control(mask).

%% Returns the categories that it took out.
-spec narrow_mask() -> [atom()].
narrow_mask() ->
    Crowded = crowded(),
    ok = erts_debug:lcnt_control(mask, mask() -- Crowded),
    Crowded.

-spec restore_mask([atom()]) -> ok.
restore_mask(Removed) ->
    ok = erts_debug:lcnt_control(mask, lists:usort(Removed ++ mask())).

%% The time since the counters were last cleared, and the locks.
-spec collect() -> {integer(), #{key() => lock()}}.
collect() ->
    [{duration, {Seconds, Ns}}, {locks, Locks}] = erts_debug:lcnt_collect(),
    {Seconds * 1000000000 + Ns, lists:foldl(fun add/2, #{}, Locks)}.

%% The VM names a process's locks by its registered name if it has one. Names come and go, and the
%% counts would seem to be a new lock's, so they are kept by pid.
-spec add({atom(), term(), atom(), list()}, #{key() => lock()}) -> #{key() => lock()}.
add({Class, Name, proclock, Places}, Locks) when is_atom(Name) ->
    case whereis(Name) of
        Pid when is_pid(Pid) -> add({Class, Pid, proclock, Places}, Locks);
        _ -> Locks
    end;
add({Class, Id, _, Places}, Locks) ->
    {Count, Counts, Sites} = maps:get({Class, Id}, Locks, {0, {0, 0, 0, {}}, []}),
    Locks#{{Class, Id} => lists:foldl(fun add_place/2, {Count + 1, Counts, Sites}, Places)}.

-spec add_place(tuple(), lock()) -> lock().
add_place({_, {Tries, 0, {0, 0, _}}, _}, {Count, {T, C, W, H}, Sites}) ->
    {Count, {T + Tries, C, W, H}, Sites};
add_place({Site, {Tries, Collisions, {Seconds, Ns, _}}, Hist}, {Count, Counts, Sites}) ->
    Waited = Seconds * 1000000000 + Ns,
    {Count, gctop_lock_totals:add(Counts, {Tries, Collisions, Waited, Hist}),
     [{Site, Collisions, Waited} | Sites]}.
