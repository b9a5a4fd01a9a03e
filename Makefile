# make              build into build/, laid out like an install prefix
# make demo         watch the example runtime
# make test         the tests; ONLY=word runs the programs whose path has that word,
#                   TEST='*pattern*' those tests alone, and TEST_JOBS=1 one program at a time
# make test-matrix  the runtime tests on other versions; MATRIX=ends for the oldest and newest
# make lint fuzz bench soak install uninstall dist deb clean
# make setup GOAL   install the Debian packages that GOAL needs, then make it

ifneq ($(filter setup,$(MAKECMDGOALS)),)

# What can be built is decided as this file is read, so the other goals get a make of their own.
GOALS := $(filter-out setup,$(MAKECMDGOALS))
.PHONY: setup $(GOALS)
setup:
	@scripts/setup $(or $(GOALS),all)
	$(if $(GOALS),+@$(MAKE) --no-print-directory $(GOALS))
$(GOALS): setup
	@:

else

VERSION := 0.2.0
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
BUILD ?= build
B := $(BUILD)

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
    -Wno-format-nonliteral -Wno-missing-field-initializers $(if $(WERROR),-Werror) \
    $(if $(findstring clang,$(shell $(CC) --version)),,-Wno-format-truncation)
LANGUAGE := -std=c11 -D_GNU_SOURCE -DGCTOP_VERSION='"$(VERSION)"' -I. -Iruntime/include
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
# A sanitizer's runtime cannot enter a foreign process, so an agent's checks trap instead.
AGENT_SANITIZERS := $(if $(findstring undefined,$(SANITIZE)),-fsanitize=undefined \
    -fsanitize-undefined-trap-on-error)

COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden \
    -pthread -MMD -MP
LINK = $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -pthread -Wl,--as-needed -o $@ $(filter %.o %.a,$^)
LINK_AGENT = $(CC) $(CFLAGS) $(LDFLAGS) -shared -pthread -Wl,-z,nodelete,--exclude-libs,ALL \
    -o $@ $(filter %.o,$^) $(filter %.a,$^)

# $(call objects,SOURCES) for our own programs; agent_objects for code loaded into another's.
objects = $(patsubst %.c,$(B)/obj/%.o,$(1))
agent_objects = $(patsubst %.c,$(B)/agent/%.o,$(1))
fuzz_objects = $(patsubst %.c,$(B)/fuzzed/%.o,$(1))
libs = $(shell pkg-config --libs $(1))
# $(call sources,FOLDERS) lists their C files, at any depth.
sources = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

$(B)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(SANITIZERS) -c -o $@ $<

$(B)/agent/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(AGENT_SANITIZERS) -c -o $@ $<

# Each part's build.mk adds to these:
PRODUCTS :=      # files under $(B)/{bin,lib,libexec,include}, built and installed
LEFT_OUT :=      # a quoted line for each agent whose toolchain is missing
TEST_NEEDS :=    # workloads that the tests run
TESTS_APART :=   # sources of test programs that `make test` leaves out
BENCH_NEEDS :=   # programs that the benchmarks run
MATRIX_GOALS :=  # goals that test other versions of a runtime
LINT_GOALS :=    # goals that lint another language
TIDY_FLAGS :=    # include paths that clang-tidy needs

include $(wildcard runtime/probe/build.mk runtime/outside/build.mk ui/build.mk)
include $(filter-out runtime/probe/% runtime/outside/%,$(wildcard runtime/*/build.mk))
include tests/build.mk
include $(wildcard packaging/build.mk)
-include $(shell find $(B)/obj $(B)/agent $(B)/fuzzed -name '*.d' 2>/dev/null)

.PHONY: all demo clean
all: $(PRODUCTS)
	@for line in $(LEFT_OUT); do echo "$$line"; done

demo: $(B)/bin/gctop $(B)/libexec/gctop/example
	@$(B)/bin/gctop demo

clean:
	rm -rf $(B)

endif
