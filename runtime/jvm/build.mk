# Any JDK's headers will do: the one agent serves every release.
JDK ?= $(or $(JAVA_HOME),$(patsubst %/bin/javac,%,$(realpath $(shell command -v javac))))
JVM_AGENT := libgctop-jvm.so
JVM_FLAGS := -isystem $(JDK)/include -isystem $(JDK)/include/linux -DAGENT_NAME='"$(JVM_AGENT)"'
TIDY_FLAGS += $(JVM_FLAGS)

JVM_SHARED := $(wildcard runtime/jvm/counters/*.c)
JVM_AGENT_SOURCES := $(wildcard $(foreach d,vm gc stacks threads locks memory agent,runtime/jvm/$(d)/*.c))
JVM_LOG := $(JVM_SHARED) $(addprefix runtime/jvm/gc/,gc_log.c log_line.c phases.c cycles.c timeline.c)
$(B)/agent/runtime/jvm/%.o $(B)/obj/runtime/jvm/%.o: INCLUDES += $(JVM_FLAGS)

$(B)/tests/unit/jvm/gc_log $(B)/tests/unit/jvm/counters: $(call objects,$(JVM_LOG))
$(B)/fuzz/jvm_log $(B)/fuzz/jvm_counters: $(call fuzz_objects,$(JVM_LOG) $(PROBE_SOURCES))

$(B)/lib/gctop/libgctop-native.so: $(call agent_objects,runtime/jvm/launch/archive_guard.c)

ifeq ($(wildcard $(JDK)/include/jvmti.h),)
LEFT_OUT += "The JVM agent is left out: it needs a JDK's headers (openjdk-17-jdk-headless)."
else
PRODUCTS += $(B)/lib/gctop/$(JVM_AGENT) $(B)/libexec/gctop/attach-jvm

$(B)/lib/gctop/$(JVM_AGENT): $(call agent_objects,$(JVM_SHARED) $(JVM_AGENT_SOURCES)) $(AGENT_PROBE)
	@mkdir -p $(@D)
	$(LINK_AGENT) -Wl,-z,defs

$(B)/libexec/gctop/attach-jvm: $(call objects,$(JVM_SHARED) $(wildcard runtime/jvm/attach/*.c)) $(PROBE)
	@mkdir -p $(@D)
	$(LINK)

JVM_WORKLOADS := $(B)/tests/workloads/jvm/steady.class
JVM_WORKLOADS += $(B)/tests/workloads/jvm/park_profiler.so
TEST_NEEDS += $(JVM_WORKLOADS)

$(B)/tests/workloads/jvm/park_profiler.so: tests/workloads/jvm/park_profiler.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(JVM_FLAGS) -O2 -shared -fPIC -o $@ $<

$(B)/tests/workloads/jvm/steady.class: $(wildcard tests/workloads/jvm/*.java)
	@mkdir -p $(@D)
	$(JDK)/bin/javac --release 8 -encoding UTF-8 -Xlint:all,-options -Werror -d $(@D) $^

MATRIX_GOALS += test-matrix-jvm
LINT_GOALS += lint-jvm
JVM_MATRIX_TESTS := $(patsubst %.c,$(B)/%,$(filter-out %/advice.c,$(wildcard tests/runtimes/jvm/*.c)))
JVM_RELEASES = $(if $(filter ends,$(MATRIX)),8 25,8 11 21 25)

.PHONY: test-matrix-jvm lint-jvm
test-matrix-jvm: all $(JVM_WORKLOADS) $(JVM_MATRIX_TESTS)
	@for release in $(JVM_RELEASES); do \
	    echo "JDK $$release"; \
	    prefix=$$(scripts/toolchain openjdk $$release) && \
	    GCTOP_TEST_JDK=$$prefix $(RUN_TESTS) $(filter $(B)/tests/runtimes/%,$^) || exit; \
	done

lint-jvm:
	checkstyle -c tests/workloads/jvm/checkstyle.xml tests/workloads/jvm/*.java
endif
