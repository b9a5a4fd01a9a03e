# A C file in these folders, at any depth, is one cmocka program, unless it has a header beside it:
# then it is a helper, and joins tests/support. A program that needs further objects names them as
# prerequisites in its part's build.mk.
TEST_FILES := $(call sources,$(addprefix tests/,unit commands screen runtimes faults compat))
TEST_HELPERS := $(foreach f,$(TEST_FILES),$(if $(wildcard $(f:.c=.h)),$(f)))
TEST_SOURCES := $(filter-out $(TEST_HELPERS),$(TEST_FILES))
TEST_PROGRAMS := $(patsubst %.c,$(B)/%,$(TEST_SOURCES))
TESTS := $(filter-out $(TESTS_APART:%.c=$(B)/%),$(TEST_PROGRAMS))
CHOSEN_TESTS = $(foreach t,$(TESTS),$(if $(findstring $(or $(ONLY),/),$(t)),$(t)))
RUN_TESTS = GCTOP_BUILD='$(abspath $(B))' tests/run

$(B)/obj/libsupport.a: $(call objects,$(call sources,tests/support) $(TEST_HELPERS))
	rm -f $@ && $(AR) qcs $@ $^

$(TEST_PROGRAMS) $(B)/tests/tools/screenshot: $(B)/%: $(B)/obj/%.o $(B)/obj/libsupport.a $(CORE) \
    $(PROBE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -pthread -Wl,--as-needed -o $@ $(filter %.o,$^) \
	    $(filter %.a,$^) $(TEST_LIBS) $(CORE_LIBS) $(call libs,cmocka jansson vterm) -lm

# Built on a release's gctop.h, and run with today's shared library.
TEST_NEEDS += $(B)/tests/workloads/compat/client
$(B)/tests/workloads/compat/client: $(call objects,tests/workloads/compat/client.c) \
    $(B)/lib/libgctop.so
	@mkdir -p $(@D)
	$(LINK) -L$(B)/lib -lgctop

PROCESS_WORKLOADS := $(patsubst %.c,$(B)/%,$(wildcard tests/workloads/process/*.c))
TEST_NEEDS += $(PROCESS_WORKLOADS)
$(PROCESS_WORKLOADS): $(B)/%: %.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -pthread -o $@ $<

.PHONY: test test-matrix bench fuzz lint lint-includes lint-c lint-shell lint-man format
test: all $(TEST_NEEDS) $(CHOSEN_TESTS)
	@$(RUN_TESTS) $(CHOSEN_TESTS)

# The probe alone, with no agent or workload to build: for SANITIZE=thread.
.PHONY: test-probe
test-probe: $(filter $(B)/tests/unit/probe%,$(TESTS)) $(B)/bin/gctop $(B)/lib/libgctop.a \
    $(B)/lib/libgctop.so
	@$(RUN_TESTS) $(filter $(B)/tests/unit/%,$^)

# One after another, even under -j: tests/run already keeps the cores busy.
test-matrix: all $(TEST_NEEDS) $(TESTS)
	+@for goal in $(MATRIX_GOALS); do $(MAKE) --no-print-directory $$goal || exit; done

.PHONY: screenshot
screenshot: all $(B)/tests/tools/screenshot
	@$(RUN_TESTS) $(B)/tests/tools/screenshot

BENCH_NEEDS += $(B)/tests/bench/on_terminal $(B)/tests/bench/population

$(B)/tests/bench/on_terminal $(B)/tests/bench/population: $(B)/%: $(B)/obj/%.o $(B)/lib/libgctop.a
	@mkdir -p $(@D)
	$(LINK)

bench: all $(TEST_NEEDS) $(BENCH_NEEDS)
	@GCTOP_BUILD='$(abspath $(B))' tests/bench/run $(ONLY)

.PHONY: soak
soak: all $(TEST_NEEDS)
	@GCTOP_BUILD='$(abspath $(B))' tests/soak

# Each tests/fuzz/NAME.c is a libFuzzer target, seeded from tests/fuzz/NAME/. Its part's build.mk
# names the fuzz_objects under test as prerequisites of $(B)/fuzz/NAME, and may set FUZZ_LIBS.
FUZZERS := $(patsubst tests/fuzz/%.c,$(B)/fuzz/%,$(wildcard tests/fuzz/*.c))
FUZZ_RUNS ?= 20000
FUZZ_FLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

$(B)/fuzzed/%.o: %.c
	@mkdir -p $(@D)
	clang $(LANGUAGE) $(INCLUDES) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(FUZZERS): $(B)/fuzz/%: $(B)/fuzzed/tests/fuzz/%.o
	@mkdir -p $(@D)
	clang $(FUZZ_FLAGS) -fsanitize=fuzzer -o $@ $(filter %.o,$^) $(FUZZ_LIBS) -lm

fuzz: $(FUZZERS)
	@for fuzzer in $^; do \
	    rm -rf $$fuzzer.corpus && mkdir $$fuzzer.corpus && \
	    $$fuzzer -seed=1 -runs=$(FUZZ_RUNS) -max_total_time=60 -timeout=20 \
	        -artifact_prefix=$$fuzzer. \
	        $$fuzzer.corpus tests/fuzz/$${fuzzer##*/} >$$fuzzer.log 2>&1 || \
	        { tail -n 60 $$fuzzer.log; exit 1; }; \
	    echo "$$fuzzer: $$(tail -n 1 $$fuzzer.log)"; \
	done

C_FILES = $(shell find runtime src ui tests -name '*.[ch]' -o -name '*.cc' -o -name '*.hpp' 2>/dev/null)
SHELL_FILES = $(shell grep -rlE '^.!/(usr/)?bin/(env )?(ba)?sh|^. shellcheck shell' \
    .ci scripts tests runtime packaging 2>/dev/null)

lint: lint-includes lint-c lint-shell lint-man $(LINT_GOALS)

lint-c:
	clang-format --dry-run -Werror $(C_FILES)
	@printf '%s\n' $(foreach f,$(filter %.c,$(C_FILES)),$(if $(findstring $(or $(ONLY),/),$(f)),$(f))) | \
	    xargs -P "$$(nproc)" -I{} clang-tidy --quiet {} -- $(LANGUAGE) $(TIDY_FLAGS) \
	    -fno-caret-diagnostics

lint-includes:
	scripts/check_includes.py
	flake8 --max-line-length 100 scripts/*.py
	mypy --strict --cache-dir /dev/null scripts/*.py

lint-shell:
	shellcheck -x $(SHELL_FILES)

lint-man:
	mandoc -Tlint -Wwarning man/*

format:
	clang-format -i $(C_FILES)
