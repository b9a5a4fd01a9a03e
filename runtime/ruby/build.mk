# The agent needs no Ruby to build. Its folder goes on the load path, so nothing else may lie there.
RUBY_AGENT := $(B)/lib/gctop/ruby

PRODUCTS += $(RUBY_AGENT)/gctop.so $(RUBY_AGENT)/gctop.rb $(RUBY_AGENT)/enumerator.rb
TEST_NEEDS += $(B)/tests/workloads/ruby/future.so $(B)/tests/workloads/ruby/fork_hook.so
MATRIX_GOALS += test-matrix-ruby
LINT_GOALS += lint-ruby

$(RUBY_AGENT)/gctop.so: $(call agent_objects,$(call sources,runtime/ruby)) $(AGENT_PROBE)
	@mkdir -p $(@D)
	$(LINK_AGENT)

$(RUBY_AGENT)/%.rb: runtime/ruby/%.rb
	install -D -m 644 $< $@

$(B)/tests/workloads/ruby/%.so: $(B)/agent/tests/workloads/ruby/%.o
	@mkdir -p $(@D)
	$(LINK_AGENT)

$(B)/fuzz/ruby_settings: $(call fuzz_objects,runtime/ruby/tables/settings.c $(PROBE_SOURCES))
$(B)/fuzz/ruby_vm: $(call fuzz_objects,$(foreach part,ruby/reader ruby/sampling ruby/tables \
    probe/base probe/counters probe/profiles common,$(call sources,runtime/$(part))))

# Debian's Ruby is the oldest. Puma is Debian's too, so its tests run on that one alone.
RUBY_VERSIONS = $(if $(filter ends,$(MATRIX)),4.0,3.2 3.3 3.4 4.0)
RUBY_TESTS = $(filter-out %/puma,$(filter $(B)/tests/runtimes/ruby/%,$(TESTS)))

.PHONY: ruby-layouts test-matrix-ruby lint-ruby
ruby-layouts:
	layouts=$$(runtime/ruby/reader/measure/generate ruby $(foreach version,$(RUBY_VERSIONS), \
	    "$$(scripts/toolchain ruby $(version))/bin/ruby")) && \
	    printf '%s\n' "$$layouts" >runtime/ruby/reader/layouts.c

test-matrix-ruby:
	@for version in $(RUBY_VERSIONS); do \
	    echo "Ruby $$version"; \
	    prefix=$$(scripts/toolchain ruby $$version) && \
	    RUBY_PREFIX=$$prefix $(RUN_TESTS) $(RUBY_TESTS) || exit; \
	done

lint-ruby:
	rubocop --cache false --format quiet --config runtime/ruby/rubocop.yml runtime/ruby tests/workloads/ruby
