%% Servers, their callers and their supervisors, in the shapes that go wrong.
-module(servers).
-export([start/1, callers/3, ring/2, supervise/2, start_child/1, borrowers/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2, ask/2, borrow/1]).

%% A name may be an atom, or `none'.
start(none) -> element(2, gen_server:start(?MODULE, server, []));
start(Name) -> element(2, gen_server:start({local, Name}, ?MODULE, server, [])).

%% So many processes that make this request of the server again and again.
callers(Count, Server, Request) ->
    _ = [spawn(?MODULE, ask, [Server, Request]) || _ <- lists:seq(1, Count)],
    ok.

ask(Server, Request) ->
    ok = gen_server:call(Server, Request, infinity),
    ask(Server, Request).

%% Servers that each call the next, once all have been told to. Each first monitors `Others'.
ring(Servers, Others) ->
    Pairs = lists:zip(Servers, tl(Servers) ++ [hd(Servers)]),
    _ = [ok = gen_server:call(Server, {call_on_go, Next, Others}) || {Server, Next} <- Pairs],
    _ = [Server ! go || Server <- Servers],
    ok.

%% So many processes that wait for a worker from a pool that has none.
borrowers(Count) ->
    Pool = start(worker_pool),
    _ = [spawn(?MODULE, borrow, [Pool]) || _ <- lists:seq(1, Count)],
    ok.

borrow(Pool) ->
    {worker, poolboy:checkout(Pool)}.

%% A supervisor with one child of this name and restart type, which it never gives up on.
supervise(Child, Restart) ->
    {ok, Supervisor} =
        supervisor:start_link({local, shop_sup}, ?MODULE, {supervisor, Child, Restart}),
    unlink(Supervisor),
    Supervisor.

start_child(Name) ->
    gen_server:start_link({local, Name}, ?MODULE, server, []).

init(server) ->
    {ok, none};
init({supervisor, Child, Restart}) ->
    {ok, {#{intensity => 100000, period => 1},
          [#{id => Child, start => {?MODULE, start_child, [Child]}, restart => Restart}]}}.

handle_call({sleep, Ms}, _, State) ->
    timer:sleep(Ms),
    {reply, ok, State};
handle_call({forward, Server, Request}, _, State) ->
    {reply, gen_server:call(Server, Request, infinity), State};
handle_call({call_on_go, Next, Others}, From, State) ->
    _ = [monitor(process, Other) || Other <- Others],
    gen_server:reply(From, ok),
    receive go -> ok end,
    ok = gen_server:call(Next, {sleep, 0}, infinity),
    {noreply, State};
handle_call(later, _, State) ->
    {noreply, State}.

handle_cast({divide, Secret, By}, _) ->
    {noreply, {Secret, 1 div By}}.

handle_info(_, State) ->
    {noreply, State}.
