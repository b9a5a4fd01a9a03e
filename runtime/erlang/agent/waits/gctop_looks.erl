%% Reads where a process is. That wakes it, so the answer is kept until the process has run.
-module(gctop_looks).
-export([new/0, next_round/1, waiting/2, anywhere/2, find/2, is_idle/1]).
-export_type([looks/0]).
-include("gctop_waits.hrl").

-define(MAX_PLACES, 2000).

-record(looks, {earlier = #{} :: #{pid() => #look{}}, now = #{} :: #{pid() => #look{} | gone},
                places = #{} :: #{gctop_frames:raw_stack() => #place{}}}).
-opaque looks() :: #looks{}.

-spec new() -> looks().
new() ->
    #looks{}.

%% Within a round, each process is read once.
-spec next_round(looks()) -> looks().
next_round(#looks{now = Now, places = Places}) ->
    #looks{earlier = Now, places = if map_size(Places) > ?MAX_PLACES -> #{}; true -> Places end}.

-spec find(pid(), looks()) -> #look{} | gone.
find(Pid, #looks{now = Now}) ->
    maps:get(Pid, Now, gone).

%% With its place only if it waits.
-spec waiting(pid(), looks()) -> {#look{} | gone, looks()}.
waiting(Pid, #looks{now = Now} = Looks) when is_map_key(Pid, Now) ->
    {map_get(Pid, Now), Looks};
waiting(Pid, #looks{earlier = Earlier} = Looks) ->
    %% The status alone never blocks; the other items do while the process collects.
    case {process_info(Pid, status), Earlier} of
        {{_, waiting}, #{Pid := #look{status = waiting, place = #place{}} = Known}} ->
            case process_info(Pid, [reductions, message_queue_len]) of
                [{_, Ran}, {_, Mailbox}] ->
                    case gctop_wakeups:own_work(Pid, Ran) =:= Known#look.reductions of
                        true -> note(Pid, Known#look{mailbox = Mailbox}, Looks);
                        false -> anywhere(Pid, Looks)
                    end;
                undefined ->
                    note(Pid, gone, Looks)
            end;
        {{_, waiting}, _} -> anywhere(Pid, Looks);
        {{_, Status}, _} -> note(Pid, #look{status = Status, reductions = 0, mailbox = 0}, Looks);
        {undefined, _} -> note(Pid, gone, Looks)
    end.

%% Reads it afresh, whatever it does.
-spec anywhere(pid(), looks()) -> {#look{} | gone, looks()}.
anywhere(Pid, Looks) ->
    case {process_info(Pid, status),
          gctop_wakeups:read(Pid, [current_stacktrace, message_queue_len])} of
        {{_, Status}, [{_, Stack}, {_, Mailbox}]} ->
            {#place{activity = Activity} = Place, Next} = place(Stack, Looks),
            Monitored =
                if Activity =:= call; Activity =:= pool -> monitored(Pid, Stack); true -> [] end,
            Ran = case process_info(Pid, reductions) of
                      {_, Reductions} -> gctop_wakeups:own_work(Pid, Reductions);
                      undefined -> 0
                  end,
            note(Pid, #look{status = Status, reductions = Ran, mailbox = Mailbox, place = Place,
                            monitored = Monitored}, Next);
        _ ->
            note(Pid, gone, Looks)
    end.

%% With the stack again, in case it has left the call meanwhile.
-spec monitored(pid(), gctop_frames:raw_stack()) -> [term()].
monitored(Pid, Stack) ->
    case gctop_wakeups:read(Pid, [current_stacktrace, monitors]) of
        [{_, Stack}, {_, Monitors}] -> [resolve(Target) || {process, Target} <- Monitors];
        _ -> []
    end.

-spec resolve(term()) -> term().
resolve({Name, Node} = Target) when Node =:= node() ->
    case whereis(Name) of undefined -> Target; Pid -> Pid end;
resolve(Target) ->
    Target.

-spec note(pid(), #look{} | gone, #looks{}) -> {#look{} | gone, #looks{}}.
note(Pid, Look, #looks{now = Now} = Looks) ->
    {Look, Looks#looks{now = Now#{Pid => Look}}}.

%% Whether it waits for work, with none in its mailbox.
-spec is_idle(#look{} | gone) -> boolean().
is_idle(#look{status = waiting, mailbox = 0, place = #place{activity = Activity}}) ->
    Activity =:= idle;
is_idle(Look) ->
    Look =:= gone.

-spec place(gctop_frames:raw_stack(), #looks{}) -> {#place{}, #looks{}}.
place(Stack, #looks{places = Places} = Looks) when is_map_key(Stack, Places) ->
    {map_get(Stack, Places), Looks};
place(Stack, #looks{places = Places} = Looks) ->
    Frames = gctop_frames:stack(Stack),
    Own = gctop_frames:site(Stack),
    Place = #place{id = erlang:unique_integer(),
                   activity = activity([{M, F} || {M, F, _, _} <- Stack], Own), stack = Frames,
                   site = hd([Own || Own =/= undefined] ++ Frames ++ [<<"hibernating">>])},
    {Place, Looks#looks{places = Places#{Stack => Place}}}.

-spec activity([{module(), atom()}], binary() | undefined) ->
          call | pool | sleep | io | idle | message.
activity([], _) ->
    idle;
activity([Top | _] = Functions, OwnSite) ->
    case {lists:any(fun is_checkout/1, lists:sublist(Functions, 4)), Top} of
        {true, _} -> pool;
        {_, {gen, do_call}} -> call;
        {_, {timer, sleep}} -> sleep;
        {_, {'Elixir.Process', sleep}} -> sleep;
        {_, {prim_inet, accept0}} -> idle;
        {_, {Module, _}} when Module =:= prim_inet; Module =:= socket; Module =:= io;
                              Module =:= file -> io;
        _ when OwnSite =:= undefined -> idle;
        _ -> case is_server_loop(Top) of true -> idle; false -> message end
    end.

-spec is_checkout({module(), atom()}) -> boolean().
is_checkout(Function) ->
    lists:member(Function, [{poolboy, checkout}, {'Elixir.DBConnection.Holder', checkout_call},
                            {'Elixir.NimblePool', 'checkout!'}, {pooler, take_member},
                            {hackney_pool, checkout}]).

-spec is_server_loop({module(), atom()}) -> boolean().
is_server_loop(Function) ->
    lists:member(Function, [{gen_server, loop}, {gen_statem, loop_receive}, {gen_event, fetch_msg},
                            {gen_server2, process_next_msg}, {erlang, hibernate}]).
