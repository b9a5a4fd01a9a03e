%% Reads that wake a process, such as its stack or its dictionary. They are timed, and all together
%% keep to 1% of a core. The less urgent ones stop first, so that the rows shown are always read.
-module(gctop_wakeups).
-export([create/0, credit_ns/1, read/2, read/3, read_once/2, own_work/2, caused/0]).
-export_type([purpose/0]).

-type purpose() :: rows | waits | names.

-define(PERCENT, 1).
-define(BURST_NS, 100000000).
%% Wall time includes waiting for a core, so it is capped by what a read of that size can cost.
-define(MAX_NS_PER_READ, 15000).
-define(MAX_NS_PER_WORD, 40).
%% The most that answering a read adds to a process's reductions.
-define(REDUCTIONS_PER_READ, 50).
-define(MAX_REMEMBERED, 10000).

-spec create() -> ok.
create() ->
    gctop_state:put(caused_reductions, 0),
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    gctop_state:put(?MODULE, -?BURST_NS * 100).

%% How much work may still be done for this purpose.
-spec credit_ns(purpose()) -> integer().
credit_ns(Purpose) ->
    Saved = (gctop_units:now_ns() - gctop_state:get(?MODULE, 0)) * ?PERCENT div 100,
    min(Saved, ?BURST_NS) - reserve_ns(Purpose).

-spec reserve_ns(purpose()) -> integer().
reserve_ns(rows) -> 0;
reserve_ns(waits) -> ?BURST_NS div 4;
reserve_ns(names) -> ?BURST_NS div 2.

%% process_info/2, charged to the budget. The caller checks credit_ns/1 first.
-spec read(pid(), [term()]) -> [{term(), term()}] | undefined.
read(Pid, Items) ->
    read(Pid, Items, 0).

%% `ExtraNs' is what the read can cost beyond the size of its result, as in walking a mailbox.
-spec read(pid(), [term()], integer()) -> [{term(), term()}] | undefined.
read(Pid, Items, ExtraNs) ->
    Before = process_info(Pid, [status, reductions]),
    Info = charged(Pid, Items, ExtraNs),
    case {Before, process_info(Pid, reductions)} of
        {[{_, waiting}, {_, Ran}], {_, Now}} when Now - Ran =< ?REDUCTIONS_PER_READ ->
            _ = ets:info(?MODULE, size) < ?MAX_REMEMBERED orelse ets:delete_all_objects(?MODULE),
            _ = ets:update_counter(?MODULE, Pid, Now - Ran, {Pid, 0}),
            gctop_state:raise(caused_reductions, 0, Now - Ran),
            Info;
        _ ->
            Info
    end.

%% A process's reductions without those that read/2 caused. Otherwise two readers that each look
%% again when it has run would wake an idle process in turn, for ever.
-spec own_work(pid(), integer()) -> integer().
own_work(Pid, Reductions) ->
    case ets:lookup(?MODULE, Pid) of
        [{_, Caused}] -> Reductions - Caused;
        [] -> Reductions
    end.

%% The sum of those, over all processes.
-spec caused() -> integer().
caused() ->
    gctop_state:get(caused_reductions, 0).

%% As read/2, for what is not read again: nothing is remembered.
-spec read_once(pid(), [term()]) -> [{term(), term()}] | undefined.
read_once(Pid, Items) ->
    charged(Pid, Items, 0).

-spec charged(pid(), [term()], integer()) -> [{term(), term()}] | undefined.
charged(Pid, Items, ExtraNs) ->
    Started = gctop_units:now_ns(),
    Info = erlang:apply(erlang, process_info, [Pid, Items]),
    Cost = case gctop_units:now_ns() - Started of
               Ns when Ns =< ?MAX_NS_PER_READ -> Ns;
               Ns -> min(Ns, ?MAX_NS_PER_READ + ExtraNs
                             + erts_debug:flat_size(Info) * ?MAX_NS_PER_WORD)
           end,
    gctop_state:raise(?MODULE, Started - ?BURST_NS * 100 div ?PERCENT, Cost * 100 div ?PERCENT),
    Info.
