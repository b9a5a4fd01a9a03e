# The monitor. Everything but main() is an archive, which the tests link too.
CORE_SOURCES := $(filter-out ui/cli/main.c ui/exporter/%,$(call sources,runtime/common src ui))
CORE := $(B)/obj/libcore.a
CORE_PACKAGES := libuv jansson ncursesw libzstd inih
CORE_LIBS = $(call libs,$(CORE_PACKAGES)) -lm

PRODUCTS += $(B)/bin/gctop

$(CORE): $(call objects,$(CORE_SOURCES))
	rm -f $@ && $(AR) qcs $@ $^

$(B)/bin/gctop: $(call objects,ui/cli/main.c) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(CORE_LIBS)

ifeq ($(shell pkg-config --exists libmicrohttpd && echo found),)
LEFT_OUT += 'The Prometheus exporter is left out: it needs libmicrohttpd-dev.'
else
PRODUCTS += $(B)/libexec/gctop/exporter

$(B)/libexec/gctop/exporter: $(call objects,$(wildcard ui/exporter/*.c)) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(CORE_LIBS) $(call libs,libmicrohttpd)
endif

FUZZED_CORE = $(filter-out ui/screen/% ui/cli/%,$(CORE_SOURCES))
$(B)/fuzz/recording $(B)/fuzz/snapshot: $(call fuzz_objects,$(FUZZED_CORE))
$(B)/fuzz/recording $(B)/fuzz/snapshot: FUZZ_LIBS = $(CORE_LIBS)

include tests/workloads/advice/build.mk
