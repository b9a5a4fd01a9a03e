%% JSON for the wire. OTP has its own only from 27.
-module(gctop_json).
-export([encode/1, decode/1]).
-export_type([value/0, object/0]).

-type value() :: object() | [value()] | binary() | number() | atom().
-type object() :: #{atom() | binary() => value()}.

-define(MAX_DEPTH, 32).
-define(MAX_DIGITS, 64).
-define(IS_SPACE(C), (C =:= $\s orelse C =:= $\t orelse C =:= $\r orelse C =:= $\n)).

%% Binaries must be UTF-8. A member whose value is `undefined' is left out.
-spec encode(value()) -> binary().
encode(Value) ->
    put_value(Value, <<>>).

-spec put_value(value(), binary()) -> binary().
put_value(N, Out) when is_integer(N) -> <<Out/binary, (integer_to_binary(N))/binary>>;
put_value(N, Out) when is_float(N) -> <<Out/binary, (float_to_binary(N, [short]))/binary>>;
put_value(A, Out) when is_boolean(A); A =:= null -> <<Out/binary, (atom_to_binary(A))/binary>>;
put_value(A, Out) when is_atom(A) -> put_value(atom_to_binary(A), Out);
put_value(Text, Out) when is_binary(Text) -> <<Out/binary, $", (escape(Text))/binary, $">>;
put_value(List, Out) when is_list(List) -> put_items(List, <<>>, <<Out/binary, $[>>);
put_value(Map, Out) when is_map(Map) -> put_members(maps:to_list(Map), <<>>, <<Out/binary, ${>>).

-spec put_items([value()], binary(), binary()) -> binary().
put_items([], _, Out) -> <<Out/binary, $]>>;
put_items([Item | Items], Comma, Out) ->
    put_items(Items, <<",">>, put_value(Item, <<Out/binary, Comma/binary>>)).

-spec put_members([{atom() | binary(), value()}], binary(), binary()) -> binary().
put_members([], _, Out) -> <<Out/binary, $}>>;
put_members([{_, undefined} | Members], Comma, Out) -> put_members(Members, Comma, Out);
put_members([{Key, Value} | Members], Comma, Out) ->
    Name = if is_atom(Key) -> atom_to_binary(Key); true -> Key end,
    Head = <<Out/binary, Comma/binary, $", (escape(Name))/binary, "\":">>,
    put_members(Members, <<",">>, put_value(Value, Head)).

-spec escape(binary()) -> binary().
escape(Text) ->
    case is_plain(Text) of
        true -> Text;
        false -> << <<(escape_byte(C))/binary>> || <<C>> <= Text >>
    end.

-spec is_plain(binary()) -> boolean().
is_plain(<<C, Rest/bits>>) when C >= $\s, C =/= $", C =/= $\\ -> is_plain(Rest);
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
value(<<$", Rest/bits>>, _) -> string(Rest, <<>>);
value(<<"true", Rest/bits>>, _) -> {true, Rest};
value(<<"false", Rest/bits>>, _) -> {false, Rest};
value(<<"null", Rest/bits>>, _) -> {null, Rest};
value(<<C, _/bits>> = Text, _) when C =:= $-; C >= $0, C =< $9 -> number(Text, 1).

-spec members(binary(), non_neg_integer(), object()) -> {object(), binary()}.
members(<<$", Text/bits>>, Depth, Object) ->
    {Key, AfterKey} = string(Text, <<>>),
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

-spec string(binary(), binary()) -> {binary(), binary()}.
string(<<$", Rest/bits>>, Out) ->
    {Out, Rest};
string(<<"\\u", Hex:4/binary, Rest/bits>>, Out) ->
    {Char, After} = code_point(binary:decode_hex(Hex), Rest),
    string(After, <<Out/binary, Char/utf8>>);
string(<<$\\, C, Rest/bits>>, Out) ->
    Escapes =
        #{$" => $", $\\ => $\\, $/ => $/, $b => $\b, $f => $\f, $n => $\n, $r => $\r, $t => $\t},
    string(Rest, <<Out/binary, (map_get(C, Escapes))>>);
string(<<C/utf8, Rest/bits>>, Out) when C >= $\s, C =/= $\\ ->
    string(Rest, <<Out/binary, C/utf8>>).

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
    case {binary:match(Digits, <<".">>), binary:split(Digits, [<<"e">>, <<"E">>])} of
        {nomatch, [_]} -> binary_to_integer(Digits);
        {nomatch, [Whole, Exponent]} -> binary_to_float(<<Whole/binary, ".0e", Exponent/binary>>);
        _ -> binary_to_float(Digits)
    end.
