%% Stacks as text, and the first frame in the user's own code.
-module(gctop_frames).
-export([stack/1, site/1]).
-export_type([raw_stack/0]).

-type raw_stack() :: [{module(), atom(), arity() | [term()], [{atom(), term()}]}].

%% Modules of OTP, of Elixir and of the common pools: whole names, and beginnings of names.
-define(LIBRARY_MODULES,
        [application_controller, application_master, auth, binary, code, code_server, dets, erlang,
         erpc, error_handler, ets, file, file_io_server, gen, global, group, init, io, kernel,
         lists, logger, maps, mnesia, net_kernel, pg, poolboy, proc_lib, queue, rpc, socket, ssl,
         standard_error, string, supervisor, supervisor2, sys, timer, user, user_drv,
         'Elixir.Access', 'Elixir.Agent', 'Elixir.Agent.Server', 'Elixir.DBConnection',
         'Elixir.Enum', 'Elixir.GenServer', 'Elixir.IO', 'Elixir.Kernel', 'Elixir.Map',
         'Elixir.NimblePool', 'Elixir.Process', 'Elixir.Stream', 'Elixir.String', 'Elixir.Task']).
-define(LIBRARY_PREFIXES,
        [<<"erl_">>, <<"erts_">>, <<"prim_">>, <<"gen_">>, <<"inet_">>, <<"global_">>,
         <<"logger_">>, <<"mnesia_">>, <<"socket_">>, <<"ssl_">>, <<"tls_">>, <<"dist_util">>,
         <<"io_lib">>, <<"disk_log">>, <<"dets_">>,
         <<"Elixir.DBConnection.">>, <<"Elixir.Ecto.">>, <<"Elixir.Enumerable.">>,
         <<"Elixir.Kernel.">>, <<"Elixir.Task.">>]).

-spec stack(raw_stack()) -> [binary()].
stack(Stack) ->
    [gctop_text:frame(Frame) || Frame <- lists:sublist(Stack, 64)].

-spec site(raw_stack()) -> binary() | undefined.
site(Stack) ->
    case lists:dropwhile(fun({Module, _, _, _}) -> is_library(Module) end, Stack) of
        [Frame | _] -> gctop_text:frame(Frame);
        [] -> undefined
    end.

-spec is_library(module()) -> boolean().
is_library(Module) ->
    Name = atom_to_binary(Module),
    Begins = fun(Prefix) -> binary:longest_common_prefix([Prefix, Name]) =:= byte_size(Prefix) end,
    lists:member(Module, ?LIBRARY_MODULES) orelse lists:any(Begins, ?LIBRARY_PREFIXES).
