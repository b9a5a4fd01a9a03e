# The native server links this archive too.
OUTSIDE_SOURCES := $(filter-out %/main.c,$(call sources,runtime/outside))
OUTSIDE_SOURCES += $(foreach part,reader tables sampling,$(call sources,runtime/ruby/$(part)))
OUTSIDE := $(B)/obj/liboutside.a
OUTSIDE_LIBS = $(call libs,libdw) -liberty -l:libstdc++.so.6 -lm
HAS_OUTSIDE := $(shell $(CC) -E -include elfutils/libdwfl.h -include libiberty/demangle.h -xc /dev/null \
    >/dev/null 2>&1 && echo found)

$(OUTSIDE): $(call objects,$(OUTSIDE_SOURCES))
	rm -f $@ && $(AR) qcs $@ $^

ifeq ($(HAS_OUTSIDE),)
LEFT_OUT += 'The outside agent is left out: it needs libdw-dev and libiberty-dev.'
else
PRODUCTS += $(B)/libexec/gctop/attach-outside
endif

$(B)/libexec/gctop/attach-outside: $(call objects,runtime/outside/agent/main.c) $(OUTSIDE) $(PROBE)
	@mkdir -p $(@D)
	$(LINK) $(OUTSIDE_LIBS)

OUTSIDE_UNIT_TESTS := $(patsubst %.c,$(B)/%,$(call sources,tests/unit/outside))
$(OUTSIDE_UNIT_TESTS): $(OUTSIDE)
$(OUTSIDE_UNIT_TESTS): TEST_LIBS = $(OUTSIDE) $(PROBE) $(OUTSIDE_LIBS)

# The workloads stand for other people's programs, so they are built plainly, with no sanitizer.
OUTSIDE_WORKLOADS := $(B)/tests/workloads/outside
TEST_NEEDS += $(addprefix $(OUTSIDE_WORKLOADS)/waits,-O2 -O0 -framed -stripped -static)

$(OUTSIDE_WORKLOADS)/waits-O0: OUTSIDE_FLAGS = -O0
$(OUTSIDE_WORKLOADS)/waits-framed: OUTSIDE_FLAGS = -fno-omit-frame-pointer -no-pie
$(OUTSIDE_WORKLOADS)/waits-stripped: OUTSIDE_FLAGS = -s
$(OUTSIDE_WORKLOADS)/waits-static: OUTSIDE_FLAGS = -static
$(OUTSIDE_WORKLOADS)/waits-%: tests/workloads/outside/waits.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -O2 -g -pthread $(OUTSIDE_FLAGS) -o $@ $<

include runtime/outside/go/build.mk
include runtime/outside/python/build.mk

FUZZED_OUTSIDE := $(PROBE_SOURCES) $(call sources,$(addprefix runtime/outside/,process symbols stacks waits))
$(B)/fuzz/outside_stack: $(call fuzz_objects,$(FUZZED_OUTSIDE))
$(B)/fuzz/go_memory: $(call fuzz_objects,$(FUZZED_OUTSIDE) $(call sources,runtime/outside/go))
$(B)/fuzz/go_memory $(B)/fuzz/outside_stack: FUZZ_LIBS = $(OUTSIDE_LIBS)
