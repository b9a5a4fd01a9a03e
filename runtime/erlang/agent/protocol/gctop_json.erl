%% JSON for the wire. OTP has its own only from 27.
-module(gctop_json).
-export([encode/1, decode/1]).
-export_type([value/0, object/0]).

-type value() :: object() | [value()] | binary() | number() | atom().
-type object() :: #{atom() | binary() => value()}.

-define(MAX_DEPTH, 32).
-define(MAX_DIGITS, 64).
-define(IS_PLAIN(C), C >= $\s, C =/= $", C =/= $\\).
-define(IS_SPACE(C), (C =:= $\s orelse C =:= $\t orelse C =:= $\r orelse C =:= $\n)).

%% Binaries must be UTF-8. A member whose value is `undefined' is left out.
-spec encode(value()) -> binary().
encode(Value) ->
    iolist_to_binary(put_value(Value)).

-spec put_value(value()) -> iodata().
put_value(N) when is_integer(N) -> integer_to_binary(N);
put_value(Text) when is_binary(Text) -> [$", escape(Text), $"];
put_value(Map) when is_map(Map) -> put_members(maps:to_list(Map), ${);
put_value(List) when is_list(List) -> put_items(List, $[);
put_value(N) when is_float(N) -> float_to_binary(N, [short]);
put_value(A) when is_boolean(A); A =:= null -> atom_to_binary(A);
put_value(A) when is_atom(A) -> put_value(atom_to_binary(A)).

%% `Before' is the opening bracket, and then a comma.
-spec put_items([value()], char()) -> iolist().
put_items([], $[) -> "[]";
put_items([], _) -> "]";
put_items([Item | Items], Before) -> [Before, put_value(Item) | put_items(Items, $,)].

-spec put_members([{atom() | binary(), value()}], char()) -> iolist().
put_members([], ${) -> "{}";
put_members([], _) -> "}";
put_members([{_, undefined} | Members], Before) -> put_members(Members, Before);
put_members([{Key, Value} | Members], Before) ->
    [Before, key(Key), put_value(Value) | put_members(Members, $,)].

%% Keys are most of a snapshot's text, and few. They are cached in the caller's dictionary.
-spec key(atom() | binary()) -> iodata().
key(Key) when is_atom(Key) ->
    case get(Key) of
        undefined ->
            Text = iolist_to_binary(key(atom_to_binary(Key))),
            put(Key, Text),
            Text;
        Text ->
            Text
    end;
key(Key) ->
    [put_value(Key), $:].

-spec escape(binary()) -> iodata().
escape(Text) ->
    case is_plain(Text) of
        true -> Text;
        false -> [escape_byte(C) || <<C>> <= Text]
    end.

-spec is_plain(binary()) -> boolean().
is_plain(<<A, B, C, D, Rest/bits>>) when ?IS_PLAIN(A), ?IS_PLAIN(B), ?IS_PLAIN(C), ?IS_PLAIN(D) ->
    is_plain(Rest);
is_plain(<<C, Rest/bits>>) when ?IS_PLAIN(C) -> is_plain(Rest);
is_plain(Rest) -> Rest =:= <<>>.

-spec escape_byte(byte()) -> binary().
escape_byte(C) when C =:= $"; C =:= $\\ -> <<$\\, C>>;
escape_byte(C) when C < $\s -> <<"\\u00", (binary:encode_hex(<<C>>))/binary>>;
escape_byte(C) -> <<C>>.

%% Keys stay binaries, so that a peer cannot fill the atom table.
-spec decode(binary()) -> {ok, value()} | error.
decode(Text) ->
    try
        {Value, Rest} = value(skip(Text), ?MAX_DEPTH),
        <<>> = skip(Rest),
        {ok, Value}
    catch
        error:_ -> error
    end.

-spec skip(binary()) -> binary().
skip(<<C, Rest/bits>>) when ?IS_SPACE(C) -> skip(Rest);
skip(Rest) -> Rest.

-spec value(binary(), non_neg_integer()) -> {value(), binary()}.
value(<<${, Rest/bits>>, Depth) when Depth > 0 ->
    case skip(Rest) of
        <<$}, After/bits>> -> {#{}, After};
        Members -> members(Members, Depth - 1, #{})
    end;
value(<<$[, Rest/bits>>, Depth) when Depth > 0 ->
    case skip(Rest) of
        <<$], After/bits>> -> {[], After};
        Items -> items(Items, Depth - 1, [])
    end;
value(<<$", Rest/bits>>, _) -> string(Rest, []);
value(<<"true", Rest/bits>>, _) -> {true, Rest};
value(<<"false", Rest/bits>>, _) -> {false, Rest};
value(<<"null", Rest/bits>>, _) -> {null, Rest};
value(<<C, _/bits>> = Text, _) when C =:= $-; C >= $0, C =< $9 -> number(Text, 1).

-spec members(binary(), non_neg_integer(), object()) -> {object(), binary()}.
members(<<$", Text/bits>>, Depth, Object) ->
    {Key, AfterKey} = string(Text, []),
    <<$:, AfterColon/bits>> = skip(AfterKey),
    {Value, Rest} = value(skip(AfterColon), Depth),
    case skip(Rest) of
        <<$,, More/bits>> -> members(skip(More), Depth, Object#{Key => Value});
        <<$}, After/bits>> -> {Object#{Key => Value}, After}
    end.

-spec items(binary(), non_neg_integer(), [value()]) -> {[value()], binary()}.
items(Text, Depth, Items) ->
    {Item, Rest} = value(Text, Depth),
    case skip(Rest) of
        <<$,, More/bits>> -> items(skip(More), Depth, [Item | Items]);
        <<$], After/bits>> -> {lists:reverse(Items, [Item]), After}
    end.

-spec string(binary(), [char()]) -> {binary(), binary()}.
string(<<$", Rest/bits>>, Out) ->
    {unicode:characters_to_binary(lists:reverse(Out)), Rest};
string(<<"\\u", Hex:4/binary, Rest/bits>>, Out) ->
    {Char, After} = code_point(binary:decode_hex(Hex), Rest),
    string(After, [Char | Out]);
string(<<$\\, C, Rest/bits>>, Out) ->
    Escapes =
        #{$" => $", $\\ => $\\, $/ => $/, $b => $\b, $f => $\f, $n => $\n, $r => $\r, $t => $\t},
    string(Rest, [map_get(C, Escapes) | Out]);
string(<<C/utf8, Rest/bits>>, Out) when C >= $\s, C =/= $\\ ->
    string(Rest, [C | Out]).

-spec code_point(binary(), binary()) -> {char(), binary()}.
code_point(<<Char/utf16>>, Rest) ->
    {Char, Rest};
code_point(High, <<"\\u", Hex:4/binary, Rest/bits>>) ->
    <<Char/utf16>> = <<High/binary, (binary:decode_hex(Hex))/binary>>,
    {Char, Rest}.

-spec number(binary(), pos_integer()) -> {number(), binary()}.
number(Text, Length) when Length =< ?MAX_DIGITS ->
    case Text of
        <<_:Length/binary, C, _/bits>>
          when C >= $0, C =< $9; C =:= $.; C =:= $e; C =:= $E; C =:= $+; C =:= $- ->
            number(Text, Length + 1);
        <<Digits:Length/binary, Rest/bits>> ->
            {to_number(Digits), Rest}
    end.

%% Erlang's floats need a fraction, and JSON's do not.
-spec to_number(binary()) -> number().
to_number(Digits) ->
    try
        binary_to_integer(Digits)
    catch
        error:badarg ->
            case {binary:match(Digits, <<".">>), binary:split(Digits, [<<"e">>, <<"E">>])} of
                {nomatch, [Whole, Exponent]} ->
                    binary_to_float(<<Whole/binary, ".0e", Exponent/binary>>);
                _ -> binary_to_float(Digits)
            end
    end.
