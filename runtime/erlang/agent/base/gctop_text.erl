%% The node's terms as short, valid UTF-8, with Elixir's names spelled as Elixir spells them.
%% It does not use io_lib, which loads further modules on demand, and is ten times slower.
-module(gctop_text).
-export([term/1, literal/1, call/1, frame/1, concat/1, join/1, prose/1, failure/2]).
-export([lower/1, to_pid/1]).

-define(MAX_CHARS, 200).
-define(MAX_DEPTH, 4).
-define(MAX_ELEMENTS, 8).

%% As a name: an atom or a binary is its bare text.
-spec term(term()) -> binary().
term(Atom) when is_atom(Atom) ->
    case atom_to_binary(Atom) of
        <<"Elixir.", Name/bits>> -> without_nul(Name);
        Name -> without_nul(Name)
    end;
term(Bytes) when is_binary(Bytes) ->
    Head = binary:part(Bytes, 0, min(byte_size(Bytes), ?MAX_CHARS)),
    case unicode:characters_to_binary(Head) of
        {incomplete, Text, _} when Head =/= Bytes -> without_nul(Text);
        Text when is_binary(Text) -> without_nul(binary:copy(Text));
        _ -> without_nul(unicode:characters_to_binary(Head, latin1))
    end;
term(Pid) when is_pid(Pid) ->
    list_to_binary(pid_to_list(Pid));
term(Term) ->
    term(literal(Term)).

%% In Erlang's syntax, with "..." for what is too deep or too long.
-spec literal(term()) -> binary().
literal(Term) ->
    iolist_to_binary(write(Term, ?MAX_DEPTH)).

-spec write(term(), non_neg_integer()) -> iodata().
write(N, _) when is_integer(N), abs(N) < 1 bsl 128 -> integer_to_binary(N);
write(N, _) when is_float(N) -> float_to_binary(N, [short]);
write(Atom, _) when is_atom(Atom) -> quote(without_nul(atom_to_binary(Atom)));
write(Bytes, _) when is_binary(Bytes) -> ["<<\"", term(Bytes), "\">>"];
write(Pid, _) when is_pid(Pid) -> pid_to_list(Pid);
write(Port, _) when is_port(Port) -> port_to_list(Port);
write(Reference, _) when is_reference(Reference) -> ref_to_list(Reference);
write(_, 0) -> "...";
write(Tuple, Depth) when is_tuple(Tuple) ->
    Head = [element(I, Tuple) || I <- lists:seq(1, min(tuple_size(Tuple), ?MAX_ELEMENTS + 1))],
    [${, elements(Head, ?MAX_ELEMENTS, Depth - 1), $}];
write(List, Depth) when is_list(List) ->
    case List =/= [] andalso is_printable(List, ?MAX_CHARS) of
        true -> [$", List, $"];
        false -> [$[, elements(List, ?MAX_ELEMENTS, Depth - 1), $]]
    end;
write(Map, Depth) when is_map(Map), map_size(Map) =< ?MAX_ELEMENTS ->
    ["#{", lists:join($,, [[write(Key, Depth - 1), " => ", write(Value, Depth - 1)]
                           || {Key, Value} <- maps:to_list(Map)]), $}];
write(_, _) -> "...".

-spec elements(term(), non_neg_integer(), non_neg_integer()) -> iodata().
elements([], _, _) -> [];
elements([Last], Room, Depth) when Room > 0 -> write(Last, Depth);
elements([Next | Rest], Room, Depth) when Room > 0 ->
    [write(Next, Depth), $,, elements(Rest, Room - 1, Depth)];
elements(_, _, _) -> "...".

-spec is_printable(term(), non_neg_integer()) -> boolean().
is_printable([C | Rest], Room) when is_integer(C), C >= $\s, C =< $~, Room > 0 ->
    is_printable(Rest, Room - 1);
is_printable(Rest, _) -> Rest =:= [].

-spec quote(binary()) -> iodata().
quote(Name) ->
    Odd = [C || <<C>> <= Name, not (C >= $a andalso C =< $z orelse C >= $@ andalso C =< $Z
                                    orelse C >= $0 andalso C =< $9 orelse C =:= $_)],
    case {Name, Odd} of
        {<<First, _/bits>>, []} when First >= $a -> Name;
        _ -> [$', [if C =:= $'; C =:= $\\ -> [$\\, C]; true -> C end || <<C>> <= Name], $']
    end.

%% Many JSON readers refuse a string with one.
-spec without_nul(binary()) -> binary().
without_nul(Text) ->
    case has_nul(Text) of
        true -> binary:replace(Text, <<0>>, <<"\\0">>, [global]);
        false -> Text
    end.

-spec has_nul(binary()) -> boolean().
has_nul(<<C, Rest/bits>>) -> C =:= 0 orelse has_nul(Rest);
has_nul(<<>>) -> false.

-spec call(term()) -> binary().
call({Module, Function, Arity}) when is_atom(Module), is_integer(Arity) ->
    Separator = case atom_to_binary(Module) of
                    <<"Elixir.", _/bits>> -> $.;
                    _ -> $:
                end,
    iolist_to_binary([term(Module), Separator, term(Function), $/, integer_to_binary(Arity)]);
call(Other) ->
    term(Other).

%% A frame of an exception may have arguments in place of an arity. They are left out.
-spec frame({module(), atom(), arity() | [term()], [{atom(), term()}]}) -> binary().
frame({Module, Function, Arguments, Location}) when is_list(Arguments) ->
    frame({Module, Function, length(Arguments), Location});
frame({Module, Function, Arity, Location}) ->
    case maps:from_list(Location) of
        #{file := File, line := Line} ->
            concat([call(enclosing(Module, Function, Arity)), " (", filename:basename(File), ":",
                    Line, ")"]);
        _ ->
            call({Module, Function, Arity})
    end.

%% The compiler calls a fun or a comprehension '-name/1-fun-0-'. The line tells them apart.
-spec enclosing(module(), atom(), arity()) -> {module(), atom() | binary(), arity()}.
enclosing(Module, Function, Arity) ->
    case binary:split(atom_to_binary(Function), <<"/">>) of
        [<<$-, Name/bits>>, <<Digit, $-, _/bits>>] when Digit >= $0, Digit =< $9 ->
            {Module, Name, Digit - $0};
        _ -> {Module, Function, Arity}
    end.

%% Strings and binaries as they are, and other terms as term/1 writes them.
-spec concat([term()]) -> binary().
concat(Parts) ->
    iolist_to_binary([if is_list(Part) -> unicode:characters_to_binary(Part);
                         is_binary(Part) -> Part;
                         true -> term(Part)
                      end || Part <- Parts]).

-spec join([binary()]) -> binary().
join(Texts) ->
    iolist_to_binary(lists:join(", ", Texts)).

%% As term/1, but a string is its bare text too.
-spec prose(term()) -> binary().
prose(Term) ->
    case is_list(Term) andalso (catch unicode:characters_to_binary(Term)) of
        Text when is_binary(Text) -> term(Text);
        _ -> term(Term)
    end.

%% An exception, and where it was raised.
-spec failure(term(), [tuple()]) -> binary().
failure(Reason, [{_, _, _, _} = Frame | _]) -> concat([term(Reason), " in ", frame(Frame)]);
failure(Reason, _) -> term(Reason).

-spec lower(binary()) -> binary().
lower(Text) ->
    list_to_binary([if C >= $A, C =< $Z -> C + 32; true -> C end || <<C>> <= Text]).

%% The local process that the text names, if it names one.
-spec to_pid(binary()) -> [pid()].
to_pid(Text) ->
    try list_to_pid(binary_to_list(Text)) of
        Pid -> [Pid || node(Pid) =:= node()]
    catch
        error:badarg -> []
    end.
