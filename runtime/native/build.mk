NATIVE_AGENT := $(B)/lib/gctop/libgctop-native.so
NATIVE_SERVER := $(B)/libexec/gctop/native-server
NATIVE_SERVER_SOURCES := $(call sources,runtime/native/server)
NATIVE_VERSIONS := runtime/native/agent/process/symbol_versions.map
NATIVE_WORKLOADS := $(B)/tests/workloads/native

NATIVE_GLIBC := $(shell $(CC) -D_GNU_SOURCE -dM -E -include dlfcn.h -xc /dev/null | grep -c DLFO_)
ifeq ($(NATIVE_GLIBC),0)
LEFT_OUT += 'The native agent is left out: it needs glibc 2.35 or later.'
else ifeq ($(HAS_OUTSIDE),)
LEFT_OUT += 'The native agent is left out: it needs libdw-dev and libiberty-dev.'
else
PRODUCTS += $(NATIVE_AGENT) $(NATIVE_SERVER)
endif

# Every command under `gctop run` loads it, and two segments load faster than four.
$(NATIVE_AGENT): $(call agent_objects,$(call sources,runtime/native/agent)) \
    $(AGENT_PROBE) $(NATIVE_VERSIONS)
	@mkdir -p $(@D)
	$(LINK_AGENT) -static-libgcc -Wl,-Bsymbolic-functions,--gc-sections,-z,noseparate-code \
	    -Wl,--version-script=$(NATIVE_VERSIONS)

$(NATIVE_SERVER): $(call objects,$(NATIVE_SERVER_SOURCES)) $(OUTSIDE) $(PROBE)
	@mkdir -p $(@D)
	$(LINK) $(OUTSIDE_LIBS)

# The workloads stand for other people's programs, so they are built plainly, with no sanitizer.
NATIVE_PROGRAMS := locks transparency steady boehm host embedder cache_load named-O0 named-O2 \
    named-odd named-stripped named-split locks-static locks-asan boehm.so embedder.so embedder-shared \
    lock_order-tsan collect-unthreaded holders waits heap
TEST_NEEDS += $(addprefix $(NATIVE_WORKLOADS)/,$(NATIVE_PROGRAMS))
BENCH_NEEDS += $(NATIVE_WORKLOADS)/speed $(NATIVE_WORKLOADS)/speed-libgctop

NATIVE_FROM := tests/workloads/native
NATIVE_BUILD = @mkdir -p $(@D) && echo "building $@" && $(CC) $(LANGUAGE) $(WARNINGS) -O2 -g -pthread \
    -o $@ $(filter %.c %.a,$^) $(NATIVE_EXTRA)
NATIVE_SHARED_PROBE = -L$(B)/lib -lgctop '-Wl,-rpath,$$ORIGIN/../../../lib'

$(NATIVE_WORKLOADS)/%: $(NATIVE_FROM)/%.c $(NATIVE_FROM)/common.h
	$(NATIVE_BUILD)
$(NATIVE_WORKLOADS)/%.so: $(NATIVE_FROM)/%.c $(NATIVE_FROM)/common.h
	$(NATIVE_BUILD) -shared -fPIC
$(NATIVE_WORKLOADS)/%-static: $(NATIVE_FROM)/%.c $(NATIVE_FROM)/common.h
	$(NATIVE_BUILD) -static
$(NATIVE_WORKLOADS)/%-asan: $(NATIVE_FROM)/%.c $(NATIVE_FROM)/common.h
	$(NATIVE_BUILD) -fsanitize=address
$(NATIVE_WORKLOADS)/%-tsan: $(NATIVE_FROM)/%.c $(NATIVE_FROM)/common.h
	$(NATIVE_BUILD) -fsanitize=thread
$(NATIVE_WORKLOADS)/%-unthreaded: $(NATIVE_FROM)/%.c $(NATIVE_WORKLOADS)/boehm_unthreaded.so
	$(NATIVE_BUILD) -L$(@D) -l:boehm_unthreaded.so '-Wl,-rpath,$$ORIGIN'
$(NATIVE_WORKLOADS)/%-shared: $(NATIVE_FROM)/%.c $(NATIVE_FROM)/common.h $(B)/lib/libgctop.so
	$(NATIVE_BUILD) $(NATIVE_SHARED_PROBE)
$(NATIVE_WORKLOADS)/%-libgctop: $(NATIVE_FROM)/%.c $(NATIVE_FROM)/common.h $(B)/lib/libgctop.a
	$(NATIVE_BUILD) -DWITH_LIBGCTOP $(SANITIZERS)
$(NATIVE_WORKLOADS)/boehm $(NATIVE_WORKLOADS)/boehm.so: NATIVE_EXTRA = -lgc
$(NATIVE_WORKLOADS)/embedder: $(B)/lib/libgctop.a
$(NATIVE_WORKLOADS)/embedder: private NATIVE_EXTRA = $(SANITIZERS) -s
$(NATIVE_WORKLOADS)/embedder.so: $(B)/lib/libgctop.so
$(NATIVE_WORKLOADS)/embedder.so: private NATIVE_EXTRA = $(NATIVE_SHARED_PROBE)

$(NATIVE_WORKLOADS)/heap: $(NATIVE_FROM)/heap.cc
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -Wall -O2 -g -pthread -o $@ $<
$(NATIVE_WORKLOADS)/named-O%: $(NATIVE_FROM)/named.cc
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -Wall -O$* -g -pthread -o $@ $<
$(NATIVE_WORKLOADS)/named-odd: $(NATIVE_FROM)/named.cc
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -Os -g -gsplit-dwarf -pthread -no-pie -Wl,-z,max-page-size=0x200000 -o $@ $<
$(NATIVE_WORKLOADS)/named-stripped: $(NATIVE_WORKLOADS)/named-O2
	objcopy --strip-all $< $@
$(NATIVE_WORKLOADS)/named-split: $(NATIVE_WORKLOADS)/named-O2
	objcopy --only-keep-debug $< $@.dwarf
	objcopy --strip-all --add-gnu-debuglink=$@.dwarf $< $@

LINT_GOALS += lint-native
.PHONY: lint-native
lint-native:
	@mkdir -p $(B)/obj
	clang-tidy --quiet $(NATIVE_FROM)/*.cc -- -std=c++17 -fno-caret-diagnostics
	javac -Xlint:all -Werror -d $(B)/obj $(NATIVE_FROM)/Kept.java
	! guile-3.0 -c '(compile-file "$(NATIVE_FROM)/collect.scm" #:warning-level 3 #:output-file "$(B)/obj/collect.go")' 2>&1 | grep .

# The fuzzer has a files_open of its own, so that it opens no path that it has made up.
$(B)/fuzz/native: $(call fuzz_objects,$(PROBE_SOURCES) $(OUTSIDE_SOURCES) \
    $(filter-out %/files.c,$(call sources,runtime/native/server/tables runtime/native/server/names)))
$(B)/fuzz/native: FUZZ_LIBS = $(OUTSIDE_LIBS)
