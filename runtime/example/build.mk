PRODUCTS += $(B)/libexec/gctop/example

$(B)/libexec/gctop/example: $(call objects,$(wildcard runtime/example/*.c)) $(B)/lib/libgctop.a
	@mkdir -p $(@D)
	$(LINK)

.PHONY: lint-python
LINT_GOALS += lint-python
lint-python:
	flake8 --max-line-length 100 runtime/example
	mypy --strict --cache-dir $(B)/mypy runtime/example/agent.py
