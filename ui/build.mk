# The monitor. Everything but main() is an archive, which the tests link too.
CORE_SOURCES := $(filter-out ui/main.c,$(wildcard src/*.c src/*/*.c ui/*.c ui/*/*.c))
CORE := $(B)/obj/libcore.a
CORE_PACKAGES := libuv jansson ncursesw libzstd inih
CORE_LIBS = $(call libs,$(CORE_PACKAGES)) -lm

PRODUCTS += $(B)/bin/gctop

$(CORE): $(call objects,$(CORE_SOURCES))
	rm -f $@ && $(AR) rcs $@ $^

$(B)/bin/gctop: $(call objects,ui/main.c) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(CORE_LIBS)

$(B)/fuzz/snapshot: $(wildcard src/model/*.c) src/problem.c ui/text.c ui/figure.c ui/layout.c \
    ui/remarks.c ui/summary.c ui/print/text.c ui/print/json.c ui/print/csv.c
$(B)/fuzz/snapshot: FUZZ_LIBS = $(CORE_LIBS)
