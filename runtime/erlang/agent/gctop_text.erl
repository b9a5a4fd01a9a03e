%% The node's terms as short, valid UTF-8, with Elixir's names spelled as Elixir spells them.
-module(gctop_text).
-export([term/1, call/1, frame/1, format/2, lower/1, to_pid/1]).

-define(MAX_CHARS, 200).

-spec term(term()) -> binary().
term(Pid) when is_pid(Pid) ->
    list_to_binary(pid_to_list(Pid));
term(N) when is_integer(N), abs(N) < 1 bsl 64 ->
    integer_to_binary(N);
term(Atom) when is_atom(Atom) ->
    case atom_to_binary(Atom) of
        <<"Elixir.", Name/binary>> -> without_nul(Name);
        Name -> without_nul(Name)
    end;
term(Bytes) when is_binary(Bytes) ->
    Head = binary:part(Bytes, 0, min(byte_size(Bytes), ?MAX_CHARS)),
    case unicode:characters_to_binary(Head) of
        {incomplete, Text, _} when Head =/= Bytes -> without_nul(Text);
        Text when is_binary(Text) -> without_nul(binary:copy(Text));
        _ -> without_nul(unicode:characters_to_binary(Head, latin1))
    end;
term(Term) ->
    format("~0tP", [Term, 12]).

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
call({Module, Function, Arity}) when is_atom(Module), is_atom(Function), is_integer(Arity) ->
    Joint = case atom_to_binary(Module) of
                <<"Elixir.", _/bits>> -> $.;
                _ -> $:
            end,
    <<(term(Module))/binary, Joint, (term(Function))/binary, $/, (term(Arity))/binary>>;
call(Other) ->
    term(Other).

-spec frame({module(), atom(), arity(), [{atom(), term()}]}) -> binary().
frame({Module, Function, Arity, Location}) ->
    Call = call({Module, Function, Arity}),
    case maps:from_list(Location) of
        #{file := File, line := Line} -> format("~ts (~ts:~b)", [Call, File, Line]);
        _ -> Call
    end.

-spec format(string(), [term()]) -> binary().
format(Format, Arguments) ->
    Chars = io_lib:format(Format, Arguments, [{chars_limit, 2 * ?MAX_CHARS}]),
    <<_/bits>> = unicode:characters_to_binary(Chars).

-spec lower(binary()) -> binary().
lower(Text) ->
    << <<(if C >= $A, C =< $Z -> C + 32; true -> C end)>> || <<C>> <= Text >>.

%% The local process that the text names, if it names one.
-spec to_pid(binary()) -> [pid()].
to_pid(Text) ->
    try list_to_pid(binary_to_list(Text)) of
        Pid -> [Pid || node(Pid) =:= node()]
    catch
        error:badarg -> []
    end.
