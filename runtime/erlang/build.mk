# The agent must be compiled by the oldest OTP that it is to run on.
ERLANG_USR := $(dir $(realpath $(shell command -v erl)))../usr
ERLANG_SOURCES := $(wildcard runtime/erlang/agent/*/*.erl)
ERLANG_BEAMS := $(patsubst %.erl,$(B)/obj/erlang/%.beam,$(notdir $(ERLANG_SOURCES)))
ERLANG_ATTACH := $(call objects,$(wildcard runtime/erlang/attach/*.c))
ERLANG_WORKLOADS := $(patsubst %.erl,$(B)/%.beam,$\
    $(wildcard tests/workloads/erlang/*.erl tests/workloads/erlang/released/*.erl))
ERLC = erlc -Wall $(if $(WERROR),-Werror) +debug_info +deterministic

ifeq ($(wildcard $(ERLANG_USR)/include/ei.h),)
LEFT_OUT += 'The Erlang agent is left out: it needs erlang-base and erlang-dev, OTP 25 or later.'
else

PRODUCTS += $(B)/lib/gctop/erlang-agent.etf $(B)/libexec/gctop/attach-erlang \
    $(B)/libexec/gctop/erlang-lcnt-vm
TEST_NEEDS += $(ERLANG_WORKLOADS) $(B)/tests/workloads/erlang/release/bin/shop
MATRIX_GOALS += test-matrix-erlang
LINT_GOALS += lint-erlang
TIDY_FLAGS += -isystem $(ERLANG_USR)/include

# One compiler run for all that changed, since starting it costs more than a module does.
# gctop_sampler goes first: it is the behaviour of some others.
ERLANG_CHANGED = $(if $(filter %.hrl,$?),$(ERLANG_SOURCES),$?)
$(B)/obj/erlang/compiled: $(ERLANG_SOURCES) $(wildcard runtime/erlang/agent/*/*.hrl)
	@mkdir -p $(@D)
	$(ERLC) +warn_missing_spec_all -o $(@D) -pa $(@D) \
	    $(filter %_sampler.erl,$(ERLANG_CHANGED)) $(filter-out %_sampler.erl,$(ERLANG_CHANGED))
	@touch $@

$(B)/lib/gctop/erlang-agent.etf: runtime/erlang/bundle.escript $(B)/obj/erlang/compiled
	@mkdir -p $(@D)
	@escript $< $@ $(ERLANG_BEAMS)

$(ERLANG_ATTACH): INCLUDES += -isystem $(ERLANG_USR)/include -D_REENTRANT
$(B)/libexec/gctop/attach-erlang: $(ERLANG_ATTACH) $(call objects,$(call sources,runtime/common))
	@mkdir -p $(@D)
	$(LINK) $(ERLANG_USR)/lib/libei.a

$(B)/libexec/gctop/erlang-lcnt-vm: runtime/erlang/erlang-lcnt-vm
	install -D $< $@

$(B)/tests/workloads/erlang/%.beam: tests/workloads/erlang/%.erl
	@mkdir -p $(@D)
	$(ERLC) -o $(@D) $<

# From a copy, because mix writes beside its project.
$(B)/tests/workloads/erlang/release/bin/shop: $(shell find tests/workloads/erlang/shop -type f)
	rm -rf $(B)/obj/shop $(B)/tests/workloads/erlang/release
	mkdir -p $(B)/obj && cp -r tests/workloads/erlang/shop $(B)/obj/shop
	cd $(B)/obj/shop && LC_ALL=C.UTF-8 MIX_ENV=prod mix release --quiet \
	    --path '$(abspath $(B))/tests/workloads/erlang/release'

endif

ERLANG_TESTS := $(patsubst %.c,$(B)/%,$(filter-out %/node.c %/locks.c %/advice.c,$\
    $(wildcard tests/runtimes/erlang/*.c)))

# It needs the lock-counting VM.
TESTS_APART += tests/runtimes/erlang/locks.c
ERLANG_LOCK_TEST := $(B)/tests/runtimes/erlang/locks

# $ERLANG_PREFIX names the OTP that the tests start. Debian's Elixir runs on Debian's OTP alone.
ERLANG_VERSIONS := $(if $(filter ends,$(MATRIX)),29,27 29)
.PHONY: test-matrix-erlang lint-erlang
test-matrix-erlang: all $(TEST_NEEDS) $(ERLANG_TESTS) $(ERLANG_LOCK_TEST) \
    $(B)/tests/runtimes/erlang/advice
	@for version in $(ERLANG_VERSIONS); do \
	    echo "OTP $$version:" && prefix=$$(scripts/toolchain erlang $$version) && \
	    ERLANG_PREFIX=$$prefix ERLANG_HAS_SESSIONS=1 \
	        $(RUN_TESTS) $(filter-out %/elixir,$(ERLANG_TESTS)) || exit; \
	done
	@echo 'The lock-counting VM:' && prefix=$$(runtime/erlang/erlang-lcnt-vm) && \
	    ERLANG_PREFIX=$$prefix $(RUN_TESTS) $(ERLANG_LOCK_TEST) && \
	    ERLANG_LCNT_PREFIX=$$prefix $(RUN_TESTS) $(B)/tests/runtimes/erlang/advice

$(B)/obj/erlang/otp.plt:
	@mkdir -p $(@D)
	dialyzer --quiet --build_plt --output_plt $@ --apps erts kernel stdlib || [ $$? -eq 2 ]

lint-erlang: $(B)/obj/erlang/otp.plt $(B)/obj/erlang/compiled $(ERLANG_WORKLOADS)
	dialyzer --quiet --plt $< -Wunmatched_returns $(ERLANG_BEAMS)
	dialyzer --quiet --plt $< $(ERLANG_WORKLOADS)
	mix format --check-formatted 'tests/workloads/erlang/**/*.{ex,exs}'
