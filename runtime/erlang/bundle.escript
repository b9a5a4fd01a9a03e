#!/usr/bin/env escript
%% bundle.escript OUTPUT BEAM...: packs the agent into one file, {OtpRelease, Code}, where Code is
%% what code:atomic_load/1 takes. A release can load it whatever its code path and its mode.

-spec main([string()]) -> ok.
main([Output | Beams]) ->
    Code = [begin
                {ok, Whole} = file:read_file(Beam),
                check_portable(Beam),
                {ok, {Module, Stripped}} = beam_lib:strip(Whole),
                {Module, "gctop", zlib:gunzip(Stripped)}
            end || Beam <- Beams],
    ok = file:write_file(Output, term_to_binary({erlang:system_info(otp_release), Code})).

%% OTP 29 no longer loads bs_test_unit, which OTP 25 emits for a pattern that ends in Rest/binary.
-spec check_portable(string()) -> ok.
check_portable(Beam) ->
    {beam_file, _, _, _, _, Functions} = beam_disasm:file(Beam),
    case [Name || {function, Name, _, _, Code} <- Functions, {test, bs_test_unit, _, _} <- Code] of
        [] ->
            ok;
        [Name | _] ->
            io:format(standard_error, "~s: ~s would not load on OTP 29: match Rest/bits~n",
                      [Beam, Name]),
            halt(1)
    end.
