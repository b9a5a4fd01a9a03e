# The advice rules are tried on real programs, by tests/runtimes/advice_*.c.
TROUBLE := $(B)/tests/workloads/advice
TROUBLE_PROGRAMS := $(if $(shell command -v javac),$(TROUBLE)/Trouble.class) \
    $(if $(shell command -v erlc),$(TROUBLE)/trouble.beam)
TEST_NEEDS += $(TROUBLE_PROGRAMS)
MATRIX_GOALS += test-matrix-advice
LINT_GOALS += lint-advice

$(TROUBLE)/Trouble.class: tests/workloads/advice/Trouble.java
	@mkdir -p $(@D)
	javac --release 8 -Xlint:all,-options -Werror -d $(@D) $<

$(TROUBLE)/trouble.beam: tests/workloads/advice/trouble.erl
	@mkdir -p $(@D)
	erlc -Wall -Werror -o $(@D) $<

# The ETS rule needs the lock-counting VM.
.PHONY: test-matrix-advice lint-advice
test-matrix-advice: all $(TROUBLE_PROGRAMS) $(patsubst %,$(B)/tests/runtimes/%/advice,jvm erlang)
	@for release in $(if $(filter ends,$(MATRIX)),,25); do \
	    echo "JDK $$release:" && prefix=$$(scripts/toolchain openjdk $$release) && \
	    GCTOP_TEST_JDK=$$prefix $(RUN_TESTS) $(B)/tests/runtimes/jvm/advice || exit; \
	done
	@echo 'The lock-counting VM:' && prefix=$$(runtime/erlang/erlang-lcnt-vm) && \
	    ERLANG_LCNT_PREFIX=$$prefix $(RUN_TESTS) $(B)/tests/runtimes/erlang/advice

lint-advice:
	checkstyle -c tests/workloads/jvm/checkstyle.xml tests/workloads/advice/*.java
