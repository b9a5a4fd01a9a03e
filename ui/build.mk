# The monitor. Everything but main() is an archive, which the tests link too.
CORE_SOURCES := $(filter-out ui/main.c ui/exporter/%,$(wildcard src/*.c src/*/*.c ui/*.c ui/*/*.c))
CORE := $(B)/obj/libcore.a
CORE_PACKAGES := libuv jansson ncursesw libzstd inih
CORE_LIBS = $(call libs,$(CORE_PACKAGES)) -lm

PRODUCTS += $(B)/bin/gctop

$(CORE): $(call objects,$(CORE_SOURCES))
	rm -f $@ && $(AR) rcs $@ $^

$(B)/bin/gctop: $(call objects,ui/main.c) $(CORE)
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

$(B)/fuzz/recording: $(wildcard src/model/*.c src/advice/*.c) src/problem.c src/period.c \
    src/compare.c $(filter-out %/replay.c,$(wildcard src/store/*.c)) ui/print/prometheus.c \
    ui/print/series.c
$(B)/fuzz/recording: FUZZ_LIBS = $(CORE_LIBS)

$(B)/fuzz/snapshot: $(wildcard src/model/*.c) src/problem.c ui/text.c ui/figure.c ui/layout.c \
    ui/remarks.c ui/summary.c ui/print/text.c ui/print/advice.c ui/print/json.c ui/print/csv.c
$(B)/fuzz/snapshot: FUZZ_LIBS = $(CORE_LIBS)

include tests/workloads/advice/build.mk
