%% The agent's socket: where it lies, who may connect, and binding it again when it is removed.
%%
%% It uses `socket' and not gen_tcp, because halt() waits until every port's output is read: a
%% monitor that had stopped reading would keep the node from exiting.
-module(gctop_listener).
-export([open/0, is_bound/1, close/1, dial/1, status/1]).
-export_type([listener/0]).
-include_lib("kernel/include/file.hrl").

-record(listener,
        {socket :: socket:socket(), path :: string(), inode :: term(), acceptor :: pid()}).
-opaque listener() :: #listener{}.

-define(SO_PEERCRED, 17).
-define(ACCEPT_PAUSE_MS, 5).
-define(RETRY_MS, 200).

%% The caller gets {accepted, Socket, Trusted} for each connection, and owns that socket.
-spec open() -> {ok, listener()} | {error, binary()}.
open() ->
    try
        {ok, listen_anywhere(os:getenv("GCTOP_DIR", ""), own_uid())}
    catch
        throw:{Subject, Reason} ->
            {error, gctop_text:concat(["the node cannot make its socket: ", Subject, ": ",
                                       explain(Reason), "; give it a short, writable GCTOP_DIR"])}
    end.

-spec explain(term()) -> unicode:chardata().
explain(Posix) when is_atom(Posix) -> erl_posix_msg:message(Posix);
explain(_) -> "not a usable path".

-spec must(string(), ok | {ok, Value} | {error, term()}) -> ok | Value.
must(_, ok) -> ok;
must(_, {ok, Value}) -> Value;
must(Subject, {error, Reason}) -> throw({Subject, Reason}).

%% The owner of /proc/self will not do: it is root's once a process has changed its user.
-spec own_uid() -> integer().
own_uid() ->
    lists:nth(2, status(<<"Uid">>)).

%% The numbers of one line of the VM's /proc/self/status.
-spec status(binary()) -> [integer()].
status(Key) ->
    Path = "/proc/self/status",
    File = must(Path, file:open(Path, [read, raw, binary])),
    Status = file:read(File, 4096),
    _ = file:close(File),
    [_, Rest] = binary:split(must(Path, Status), <<"\n", Key/binary, ":\t">>),
    [binary_to_integer(N)
     || N <- binary:split(hd(binary:split(Rest, <<"\n">>)), <<"\t">>, [global])].

%% Another user may hold the chosen folder, or the socket's name in it.
-spec listen_anywhere(string(), integer()) -> listener().
listen_anywhere("", Uid) ->
    listen(default_folder(Uid), Uid);
listen_anywhere(Chosen, Uid) ->
    _ = make_private(Chosen),
    try
        listen(filename:absname(Chosen), Uid)
    catch
        throw:{_, Taken} when Taken =:= eacces; Taken =:= eperm; Taken =:= eaddrinuse ->
            listen_anywhere("", Uid)
    end.

-spec default_folder(integer()) -> string().
default_folder(Uid) ->
    Default = "/tmp/gctop-" ++ integer_to_list(Uid),
    _ = make_private(Default),
    case file:read_link_info(Default, [raw]) of
        {ok, #file_info{type = directory, uid = Uid}} ->
            ok = must(Default, restrict(Default, 8#700));
        _ -> ok
    end,
    case is_private(Default, Uid) of
        true -> Default;
        false -> fallback_folder(Default, Uid)
    end.

%% One for the life of the agent, unless it too is removed.
-spec fallback_folder(string(), integer()) -> string().
fallback_folder(Default, Uid) ->
    Earlier = gctop_state:get(fallback_folder, Default),
    case is_private(Earlier, Uid) of
        true ->
            Earlier;
        false ->
            Least = 36 * 36 * 36 * 36 * 36,
            Fallback =
                Default ++ "-"
                    ++ integer_to_list(Least + erlang:phash2(make_ref(), 35 * Least), 36),
            ok = must(Fallback, make_private(Fallback)),
            gctop_state:put(fallback_folder, Fallback),
            Fallback
    end.

-spec is_private(string(), integer()) -> boolean().
is_private(Folder, Uid) ->
    case file:read_link_info(Folder, [raw]) of
        {ok, #file_info{type = directory, uid = Uid, mode = Mode}} -> Mode band 8#77 =:= 0;
        _ -> false
    end.

-spec make_private(string()) -> ok | {error, term()}.
make_private(Folder) ->
    case file:make_dir(Folder) of
        ok -> restrict(Folder, 8#700);
        Error -> Error
    end.

-spec restrict(string(), integer()) -> ok | {error, term()}.
restrict(Path, Mode) ->
    file:write_file_info(Path, #file_info{mode = Mode}, [raw]).

-spec listen(string(), integer()) -> listener().
listen(Folder, Uid) ->
    Path = filename:join(Folder, os:getpid() ++ ".sock"),
    Socket = must(Path, new_socket()),
    try
        _ = file:delete(Path, [raw]),
        ok = must(Path, socket:bind(Socket, #{family => local, path => Path})),
        ok = must(Path, socket:listen(Socket, 128)),
        Owner = self(),
        Acceptor = gctop_process:spawn(fun() -> accept(Socket, Uid, Owner) end, [{priority, high}]),
        #listener{socket = Socket, path = Path, inode = inode(Path), acceptor = Acceptor}
    catch
        _:Failure ->
            _ = socket:close(Socket),
            throw(case Failure of {Path, _} -> Failure; _ -> {Path, enametoolong} end)
    end.

-spec new_socket() -> {ok, socket:socket()} | {error, term()}.
new_socket() ->
    socket:open(local, stream, default, #{use_registry => false}).

-spec inode(string()) -> term().
inode(Path) ->
    case file:read_link_info(Path, [raw, {time, posix}]) of
        {ok, #file_info{major_device = Device, inode = Inode}} -> {Device, Inode};
        {error, _} -> none
    end.

-spec is_bound(listener()) -> boolean().
is_bound(#listener{path = Path, inode = Inode, acceptor = Acceptor}) ->
    is_process_alive(Acceptor) andalso inode(Path) =:= Inode.

-spec close(listener()) -> ok.
close(#listener{socket = Socket, path = Path, inode = Inode, acceptor = Acceptor}) ->
    exit(Acceptor, kill),
    _ = inode(Path) =:= Inode andalso file:delete(Path, [raw]),
    _ = socket:close(Socket),
    ok.

%% The pauses bound what a flood of connections costs, or a node that is out of descriptors.
-spec accept(socket:socket(), integer(), pid()) -> no_return().
accept(Listening, Uid, Owner) ->
    case socket:accept(Listening) of
        {ok, Socket} ->
            ok = socket:setopt(Socket, {otp, controlling_process}, Owner),
            Owner ! {accepted, Socket, is_trusted(Socket, Uid)},
            timer:sleep(?ACCEPT_PAUSE_MS);
        {error, _} ->
            timer:sleep(?RETRY_MS)
    end,
    accept(Listening, Uid, Owner).

-spec is_trusted(socket:socket(), integer()) -> boolean().
is_trusted(Socket, Uid) ->
    case socket:getopt_native(Socket, {socket, ?SO_PEERCRED}, 12) of
        {ok, <<_Pid:32, Peer:32/native, _Gid:32>>} -> Peer =:= Uid orelse Peer =:= 0;
        _ -> false
    end.

%% Connects to the monitor that started the node.
-spec dial(string()) -> {ok, socket:socket(), boolean()} | error.
dial(Path) ->
    case new_socket() of
        {ok, Socket} ->
            try
                ok = socket:connect(Socket, #{family => local, path => Path}, 1000),
                {ok, Socket, is_trusted(Socket, own_uid())}
            catch
                _:_ -> _ = socket:close(Socket), error
            end;
        {error, _} ->
            error
    end.
