PROBE_SOURCES := $(call sources,runtime/common) $(call sources,runtime/probe)
# With its inner names showing: for our helper programs and tests, and for agents.
PROBE := $(B)/obj/libprobe.a
AGENT_PROBE := $(B)/agent/libprobe.a
SONAME := libgctop.so.0

PRODUCTS += $(B)/lib/libgctop.a $(B)/lib/$(SONAME) $(B)/lib/libgctop.so $(B)/include/gctop.h \
    $(B)/include/gctop.hpp

$(PROBE): $(call objects,$(PROBE_SOURCES))
$(AGENT_PROBE): $(call agent_objects,$(PROBE_SOURCES))
$(PROBE) $(AGENT_PROBE):
	rm -f $@ && $(AR) rcs $@ $^

# One object with only gctop_* left global, so that no inner name can clash with the host's.
$(B)/lib/libgctop.a: $(call objects,$(PROBE_SOURCES))
	@mkdir -p $(@D)
	$(LD) -r -o $(B)/obj/gctop.o $^
	objcopy --localize-hidden $(B)/obj/gctop.o
	rm -f $@ && $(AR) rcs $@ $(B)/obj/gctop.o

$(B)/lib/$(SONAME): $(call agent_objects,$(PROBE_SOURCES))
	@mkdir -p $(@D)
	$(LINK_AGENT) -Wl,-soname,$(SONAME),-Bsymbolic-functions

$(B)/lib/libgctop.so: $(B)/lib/$(SONAME)
	ln -sf $(SONAME) $@

$(B)/include/%: runtime/include/%
	install -D -m 644 $< $@

$(B)/fuzz/poll: $(call fuzz_objects,$(PROBE_SOURCES))

TEST_NEEDS += $(B)/tests/workloads/probe/steady
$(B)/tests/workloads/probe/steady: $(call objects,tests/workloads/probe/steady.c) $(B)/lib/libgctop.a
	@mkdir -p $(@D)
	$(LINK)

TEST_NEEDS += $(B)/tests/workloads/probe/guards
test-probe: $(B)/tests/workloads/probe/guards
$(B)/tests/workloads/probe/guards: tests/workloads/probe/guards.cc runtime/include/gctop.hpp \
    $(B)/lib/libgctop.a
	@mkdir -p $(@D)
	$(CXX) -std=c++11 -Wall -Wextra $(if $(WERROR),-Werror) $(CFLAGS) $(SANITIZERS) -pthread \
	    -Iruntime/include -o $@ $< $(B)/lib/libgctop.a
