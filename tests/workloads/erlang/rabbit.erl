%% Does to the cookie what RabbitMQ does as it boots.
-module(rabbit).
-export([boot/0]).

boot() ->
    erlang:set_cookie(list_to_atom(os:getenv("RABBITMQ_ERLANG_COOKIE"))).
