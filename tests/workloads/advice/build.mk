# The advice rules are tried on real programs, by tests/runtimes/advice_*.c.
TROUBLE := $(B)/tests/workloads/advice
TROUBLE_PROGRAMS := $(if $(shell command -v javac),$(TROUBLE)/Trouble.class)
TEST_NEEDS += $(TROUBLE_PROGRAMS)
MATRIX_GOALS += test-matrix-advice
LINT_GOALS += lint-advice

$(TROUBLE)/Trouble.class: tests/workloads/advice/Trouble.java
	@mkdir -p $(@D)
	javac --release 8 -Xlint:all,-options -Werror -d $(@D) $<

.PHONY: test-matrix-advice lint-advice
test-matrix-advice: all $(TROUBLE_PROGRAMS) $(B)/tests/runtimes/jvm/advice
	@for release in $(if $(filter ends,$(MATRIX)),,25); do \
	    echo "JDK $$release:" && prefix=$$(scripts/toolchain openjdk $$release) && \
	    GCTOP_TEST_JDK=$$prefix $(RUN_TESTS) $(B)/tests/runtimes/jvm/advice || exit; \
	done

lint-advice:
	checkstyle -c tests/workloads/jvm/checkstyle.xml tests/workloads/advice/*.java
