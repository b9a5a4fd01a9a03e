%% One monitor: reads its polls and answers them, one at a time and within a budget. A monitor
%% that stops reading holds up this process and one snapshot, and nothing else.
-module(gctop_connection).
-export([start/2, refuse/2, finish/1]).

-define(MAX_LINE_BYTES, 65536).
%% All monitors together, in percent of a core, and what one may spend ahead of that.
-define(SHARE, 10).
-define(BURST_MS, 100).
%% What a poll costs outside this process: the samplers' wake-ups and the socket.
-define(OVERHEAD_NS, 300000).
-define(MAX_REST_MS, 10000).

-record(connection, {socket :: socket:socket(), poll :: gctop_poll:poll(),
                     demand :: gctop_poll:demand(), budget :: gctop_budget:budget(),
                     first = true :: boolean()}).

-spec start(socket:socket(), gctop_poll:demand()) -> pid().
start(Socket, Demand) ->
    Connection = #connection{socket = Socket, poll = gctop_poll:default(), demand = Demand,
                             budget = gctop_budget:new(?SHARE, ?BURST_MS)},
    %% High, so that an overloaded node still answers; the budget keeps that harmless.
    gctop_process:spawn(fun() -> serve(Connection) end,
                        [{priority, high}, {min_heap_size, 100000}, {fullsweep_after, 0}]).

%% Never waits: so short a line fits the socket's buffer, or the peer is not reading anyway.
-spec refuse(socket:socket(), binary()) -> ok.
refuse(Socket, Why) ->
    _ = socket:send(Socket, line(#{gctop => 1, error => Why}), 0),
    ok.

%% Has it send the final snapshot and end.
-spec finish(pid()) -> ok.
finish(Pid) ->
    Pid ! finish,
    ok.

-spec serve(#connection{}) -> no_return().
serve(#connection{socket = Socket} = Connection) ->
    try
        send(Socket, line(gctop_hello:hello())),
        read(<<>>, 0, Connection)
    catch
        error:Reason:Stack ->
            refuse(Socket, gctop_text:concat(["the agent failed: ",
                                              gctop_text:failure(Reason, Stack)])),
            exit(shutdown)
    end.

%% The first `Searched' bytes of the buffer are known to hold no line's end.
-spec read(binary(), non_neg_integer(), #connection{}) -> no_return().
read(Buffer, Searched, #connection{socket = Socket} = Connection) ->
    Size = byte_size(Buffer),
    case binary:match(Buffer, <<"\n">>, [{scope, {Searched, Size - Searched}}]) of
        {End, _} when End =< ?MAX_LINE_BYTES ->
            <<Line:End/binary, _, Rest/binary>> = Buffer,
            read(Rest, 0, answer(Line, Connection));
        nomatch when Size =< ?MAX_LINE_BYTES ->
            read(<<Buffer/binary, (receive_bytes(Connection))/binary>>, Size, Connection);
        _ ->
            refuse(Socket, <<"bad poll: a line is at most 64 KiB">>),
            exit(shutdown)
    end.

-spec receive_bytes(#connection{}) -> binary().
receive_bytes(#connection{socket = Socket} = Connection) ->
    case socket:recv(Socket, 0, [], nowait) of
        {ok, Bytes} ->
            Bytes;
        {select, _} ->
            receive
                {'$socket', Socket, _, _} -> receive_bytes(Connection);
                finish -> send_final(Connection)
            end;
        {error, _} ->
            exit(shutdown)
    end.

-spec answer(binary(), #connection{}) -> #connection{}.
answer(Line, #connection{socket = Socket, budget = Budget, first = First} = Connection) ->
    receive
        finish -> send_final(Connection)
    after min(gctop_budget:rest_ms(Budget), ?MAX_REST_MS) -> ok
    end,
    case timed(fun() -> prepare(Line, Connection) end) of
        {Reading, #connection{poll = Poll} = Next} ->
            Asked = gctop_snapshot:refresh(Poll, First),
            {Building, Reply} = timed(fun() -> line(gctop_snapshot:build(Poll, Asked)) end),
            send(Socket, Reply),
            gctop_state:put(answered, true),
            Cost = (Reading + Building + ?OVERHEAD_NS) * gctop_state:get(monitors, 1),
            Next#connection{first = false, budget = gctop_budget:charge(Cost, Budget)};
        {Reading, blank} ->
            Connection#connection{budget = gctop_budget:charge(Reading + ?OVERHEAD_NS, Budget)}
    end.

%% The VM has no CPU clock for a process. Wall time includes waiting for others, so it is capped
%% by a generous price for the reductions spent.
-spec timed(fun(() -> Result)) -> {non_neg_integer(), Result}.
timed(Work) ->
    Started = gctop_units:now_ns(),
    {reductions, Before} = process_info(self(), reductions),
    Result = Work(),
    {reductions, After} = process_info(self(), reductions),
    {min(gctop_units:now_ns() - Started, (After - Before) * 100), Result}.

-spec prepare(binary(), #connection{}) -> #connection{} | blank.
prepare(Line, _) when Line =:= <<>>; Line =:= <<"\r">> ->
    blank;
prepare(Line, #connection{socket = Socket, demand = Earlier} = Connection) ->
    case gctop_poll:parse(Line) of
        {ok, Poll} ->
            Demand = gctop_poll:demand(Poll),
            _ = Demand =:= Earlier orelse gctop_root_client:demand(Demand),
            Connection#connection{poll = Poll, demand = Demand};
        {error, Why} ->
            refuse(Socket, Why),
            exit(shutdown)
    end.

-spec send_final(#connection{}) -> no_return().
send_final(#connection{socket = Socket, poll = Latest}) ->
    Poll = gctop_poll:by_totals(Latest),
    Snapshot = gctop_snapshot:build(Poll, gctop_snapshot:refresh(Poll, true)),
    send(Socket, line(Snapshot#{final => true})),
    exit(shutdown).

-spec line(gctop_json:object()) -> binary().
line(Object) ->
    iolist_to_binary([gctop_json:encode(Object), $\n]).

-spec send(socket:socket(), binary()) -> ok.
send(Socket, Line) ->
    case socket:send(Socket, Line) of
        ok -> ok;
        _ -> exit(shutdown)
    end.
