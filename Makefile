# Needs Go, a C compiler and git. `make lint` also needs golangci-lint.

VERSION ?= $(shell git describe --tags --always --dirty)
ARCHIVE = sqlimpact_$(VERSION)_$(shell go env GOOS)_$(shell go env GOARCH)
TESTFLAGS ?=
BENCHFLAGS ?=
EDITS ?= 10000
FUZZTIME ?= 10m

# Since macOS 15.4 the C library has strchrnul, which pg_query would define again.
ifeq ($(shell uname -s),Darwin)
MACOS_SDK := $(shell xcrun --show-sdk-version)
ifeq ($(shell printf '15.4\n$(MACOS_SDK)\n' | sort -V | head -n 1),15.4)
export CGO_CFLAGS := $(shell go env CGO_CFLAGS) -DHAVE_STRCHRNUL
endif
endif

.PHONY: build install demo test lint fuzz bench oracle dist clean

build:
	go build -o bin/sqlimpact ./cmd/sqlimpact

install:
	go install ./cmd/sqlimpact

demo: build
	bin/sqlimpact demo

test:
	go test $(TESTFLAGS) ./...

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	go vet ./...
	golangci-lint run ./...

# Runs each fuzzer in turn. What one finds lands in its package's testdata, as a test.
fuzz:
	grep -r --include '*_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ name; do \
		go test $$(dirname $$file) -run - -fuzz "^$$name$$" -fuzztime $(FUZZTIME) || exit; \
	done

# BENCHFLAGS='-dbt PATH' times dbt in the same run.
bench:
	go test ./internal/bench -run - -bench 'Generated|Scaling' -timeout 0 $(BENCHFLAGS)

# Builds both sides of random edits, and fails if a pruned model differs.
oracle:
	go test ./internal/oracle -v -run Generated -timeout 0 -edits $(EDITS)

# The archive is for the platform that builds it: cgo does not cross-compile.
dist:
	rm -rf dist/$(ARCHIVE)
	go build -ldflags '-s -w -X main.release=$(VERSION)' -o dist/$(ARCHIVE)/sqlimpact ./cmd/sqlimpact
	cp -R README.md CHANGELOG.md docs dist/$(ARCHIVE)/
	mkdir dist/$(ARCHIVE)/completions
	for shell in bash zsh fish; do dist/$(ARCHIVE)/sqlimpact completion $$shell > dist/$(ARCHIVE)/completions/sqlimpact.$$shell; done
	tar -C dist -czf dist/$(ARCHIVE).tar.gz $(ARCHIVE)
	rm -rf dist/$(ARCHIVE)
	cd dist && shasum -a 256 $(ARCHIVE).tar.gz > $(ARCHIVE).tar.gz.sha256

clean:
	rm -rf bin dist
