# The reader's layouts are generated ahead, by scripts/python-layout.
TEST_NEEDS += $(B)/tests/workloads/python/future

$(B)/tests/workloads/python/future: tests/workloads/python/future.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -o $@ $<

PYTHON_VERSIONS = $(if $(filter ends,$(MATRIX)),3.14,3.12 3.13 3.14)
MATRIX_GOALS += test-matrix-python
LINT_GOALS += lint-python-workloads

.PHONY: test-matrix-python lint-python-workloads
test-matrix-python:
	+@for version in $(PYTHON_VERSIONS); do \
	    echo "Python $$version"; \
	    prefix=$$(scripts/toolchain python $$version) && \
	    PYTHON=$$prefix/bin/python3 $(RUN_TESTS) $(B)/tests/runtimes/python/reader || exit; \
	done

lint-python-workloads:
	flake8 --max-line-length 100 tests/workloads/python

$(B)/fuzz/python: $(call fuzz_objects,$(PROBE_SOURCES) $(OUTSIDE_SOURCES))
$(B)/fuzz/python: FUZZ_LIBS = $(OUTSIDE_LIBS)
