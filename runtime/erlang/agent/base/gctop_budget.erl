%% Keeps work within a share of one core, by a token bucket of nanoseconds.
-module(gctop_budget).
-export([new/2, charge/2, rest_ms/1]).
-export_type([budget/0]).

%% Work is paid for up to `paid_ns' on the clock; the burst is how far that may lag behind it.
-record(budget, {percent :: number(), lag_ns :: integer(), paid_ns :: integer()}).
-opaque budget() :: #budget{}.

-spec new(number(), non_neg_integer()) -> budget().
new(Percent, BurstMs) ->
    Lag = round(BurstMs * 1000000 * 100 / Percent),
    #budget{percent = Percent, lag_ns = Lag, paid_ns = gctop_units:now_ns() - Lag}.

%% For work that has just ended.
-spec charge(non_neg_integer(), budget()) -> budget().
charge(CostNs, #budget{percent = Percent, lag_ns = Lag, paid_ns = Paid} = Budget) ->
    From = max(Paid, gctop_units:now_ns() - CostNs - Lag),
    Budget#budget{paid_ns = From + round(CostNs * 100 / Percent)}.

%% How long until more work may start.
-spec rest_ms(budget()) -> non_neg_integer().
rest_ms(#budget{paid_ns = Paid}) ->
    max(0, Paid - gctop_units:now_ns()) div 1000000.
