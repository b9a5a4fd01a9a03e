# Only the tests need Go: the reader's layouts are generated ahead, by scripts/go-layout.
GO ?= /usr/lib/go-1.19/bin/go
GO_WORKLOADS ?= $(B)/tests/workloads/go
GO_PROGRAMS = $(addprefix $(GO_WORKLOADS)/,lab lab-stripped)
GO_BUILD = mkdir -p $(@D) && GOFLAGS= GOTOOLCHAIN=local CGO_ENABLED=0 $(GO) build -o $@
TEST_NEEDS += $(GO_PROGRAMS)

$(GO_WORKLOADS)/lab: tests/workloads/go/lab.go tests/workloads/go/profiled.go
	$(GO_BUILD) $^
$(GO_WORKLOADS)/lab-stripped: tests/workloads/go/lab.go
	$(GO_BUILD) -buildmode=pie -ldflags='-s -w' $^

GO_VERSIONS = $(if $(filter ends,$(MATRIX)),1.26,1.20 1.21 1.22 1.23 1.24 1.25 1.26)
MATRIX_GOALS += test-matrix-go
LINT_GOALS += lint-go

.PHONY: go-workloads test-matrix-go lint-go
go-workloads: $(GO_PROGRAMS)

test-matrix-go:
	+@for version in $(GO_VERSIONS); do \
	    echo "Go $$version"; \
	    prefix=$$(scripts/toolchain go $$version) && \
	    $(MAKE) --no-print-directory GO=$$prefix/bin/go GO_WORKLOADS=$(GO_WORKLOADS)-$$version \
	        go-workloads && \
	    GO_WORKLOADS=tests/workloads/go-$$version $(RUN_TESTS) $(B)/tests/runtimes/go/reader || exit; \
	done

lint-go:
	! $(GO)fmt -l runtime/outside/go tests/workloads/go | grep .
	CGO_ENABLED=0 $(GO) vet runtime/outside/go/generator/main.go
	CGO_ENABLED=0 $(GO) vet tests/workloads/go/*.go
