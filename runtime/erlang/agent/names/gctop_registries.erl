%% The names that local processes have in `global' and in Elixir's unique registries. Both keep
%% them in ETS, so reading them wakes no process.
-module(gctop_registries).
-behaviour(gctop_sampler).
-export([create/0, init/0, sample/1, names/1, all/0]).

-define(MAX_NAMES, 250000).
-define(NS_PER_NAME, 10000).
-define(REGISTRY, 'Elixir.Registry').
%% The key under which a registry's own table says whether its keys are unique.
-define(KEY_INFO, -2).

-spec create() -> ok.
create() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, bag]),
    ok.

-spec init() -> {number(), [term()], none}.
init() ->
    {0.5, [{fullsweep_after, 0}], none}.

%% A name is formatted once, and known again by its hash.
-spec sample(none) -> {{at_most, integer()}, none}.
sample(none) ->
    Found = lists:sublist(lists:flatmap(fun entries/1, [global | registries()]), ?MAX_NAMES),
    Present = maps:from_list([{{Pid, erlang:phash2(Name, 1 bsl 32)}, Name}
                              || {Pid, Name} <- Found, node(Pid) =:= node()]),
    New = ets:foldl(fun({Pid, Hash, _} = Known, Left) ->
                        _ = is_map_key({Pid, Hash}, Left) orelse ets:delete_object(?MODULE, Known),
                        maps:remove({Pid, Hash}, Left)
                    end, Present, ?MODULE),
    true =
        ets:insert(?MODULE, [{Pid, Hash, text(Name)} || {{Pid, Hash}, Name} <- maps:to_list(New)]),
    _ = Found =:= [] orelse garbage_collect(),
    {{at_most, (length(Found) + 50) * ?NS_PER_NAME}, none}.

%% A registry is a supervisor with a named table of the same name.
-spec registries() -> [atom()].
registries() ->
    [Name || erlang:module_loaded(?REGISTRY), Name <- registered(), ets:whereis(Name) =/= undefined,
             is_unique_registry(Name)].

-spec is_unique_registry(atom()) -> boolean().
is_unique_registry(Name) ->
    try ets:select(Name, [{{?KEY_INFO, {unique, '_', '_'}}, [], [true]} || is_tiny(Name)]) of
        Found -> Found =/= []
    catch
        error:badarg -> false
    end.

%% Spares an application's own large table a scan, should its key not be the first element.
-spec is_tiny(atom()) -> boolean().
is_tiny(Table) ->
    ets:info(Table, size) < 1000.

-spec entries(atom()) -> [{pid(), {atom(), term()}}].
entries(Registry) ->
    Pairs = try
                case Registry of
                    global -> ets:select(global_names,
                                         [{'$1', [],
                                           [{{{element, 2, '$1'}, {element, 1, '$1'}}}]}]);
                    _ -> erlang:apply(?REGISTRY, select,
                                      [Registry, [{{'$1', '$2', '_'}, [], [{{'$2', '$1'}}]}]])
                end
            catch
                error:_ -> []  % It is not running.
            end,
    [{Pid, {Registry, Key}} || {Pid, Key} <- Pairs, is_pid(Pid)].

-spec text({atom(), term()}) -> binary().
text({Registry, Key}) ->
    gctop_text:concat([gctop_text:term(Key), " (", Registry, ")"]).

-spec names(pid()) -> [binary()].
names(Pid) ->
    [Text || {_, _, Text} <- ets:lookup(?MODULE, Pid)].

-spec all() -> [{pid(), binary()}].
all() ->
    ets:select(?MODULE, [{{'$1', '_', '$2'}, [], [{{'$1', '$2'}}]}]).
