# The native server links this archive too.
OUTSIDE_SOURCES := $(filter-out %/main.c,$(call sources,runtime/outside))
OUTSIDE := $(B)/obj/liboutside.a
OUTSIDE_LIBS = $(call libs,libdw) -liberty -l:libstdc++.so.6 -lm
HAS_OUTSIDE := $(shell $(CC) -E -include elfutils/libdwfl.h -include libiberty/demangle.h -xc /dev/null \
    >/dev/null 2>&1 && echo found)

$(OUTSIDE): $(call objects,$(OUTSIDE_SOURCES))
	rm -f $@ && $(AR) qcs $@ $^

OUTSIDE_UNIT_TESTS := $(patsubst %.c,$(B)/%,$(call sources,tests/unit/outside))
$(OUTSIDE_UNIT_TESTS): $(OUTSIDE)
$(OUTSIDE_UNIT_TESTS): TEST_LIBS = $(OUTSIDE) $(PROBE) $(OUTSIDE_LIBS)
