%% Has the name and the shape of poolboy's checkout: a call that is answered once a worker is free.
-module(poolboy).
-export([checkout/1]).

checkout(Pool) ->
    {ok, gen_server:call(Pool, later, infinity)}.
