# make demo | build | test | lint | generate; see docs/install.md.

# GoCV builds against OpenCV 4.6 only with the modules that we use.
TAGS := gocv_specific_modules,gocv_videoio

# OPENCV=/prefix builds against the OpenCV and libheif installed there.
ifdef OPENCV
override OPENCV := $(abspath $(OPENCV))
export OPENCV
export PKG_CONFIG_PATH := $(OPENCV)/lib/pkgconfig:$(PKG_CONFIG_PATH)
# Go's build cache does not see pkg-config's answers, but it sees these.
export CGO_CPPFLAGS += -I$(OPENCV)/include/opencv4
export CGO_LDFLAGS += -Wl,-rpath,$(OPENCV)/lib -Wl,-rpath-link,$(OPENCV)/lib
endif

MODULES = $(patsubst %/go.mod,%,$(shell find . -name go.mod -not -path '*/testdata/*' -not -path './.*'))

.PHONY: build demo test race purego nocgo lint generate setup setup-test clean

build: setup
	go build -tags $(TAGS) -o bin/ ./cmd/...

demo: build
	mkdir -p demo
	bin/streamcode label samples/mosaic.png --overlay demo/overlay.png
	@echo "Open demo/overlay.png to see the labels."

test: setup-test
	for module in $(MODULES); do go -C $$module test -tags $(TAGS) $(TESTFLAGS) ./... || exit; done

race: setup-test
	go test -tags $(TAGS) -race -short ./...

# The plain-Go twins of the vector kernels.
purego: setup-test
	go test -tags $(TAGS),purego -short ./...

# Only pipeline/media, and what imports it, may need cgo.
nocgo: setup
	test "$$(go list -tags $(TAGS) -f '{{range .Imports}}{{if eq . "gocv.io/x/gocv"}}{{$$.ImportPath}}{{end}}{{end}}' ./...)" = "$$(go list -m)/pipeline/media"
	CGO_ENABLED=0 go build $$(go list -tags $(TAGS) -f '{{if .GoFiles}}{{.ImportPath}} {{.Deps}}{{end}}' ./... | awk '!/gocv\.io/ {print $$1}')

lint: setup
	@scripts/setup lint
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	for module in $(MODULES); do go -C $$module vet -tags $(TAGS) ./... || exit; done
	for module in $(MODULES); do (cd $$module && "$(CURDIR)/scripts/golangci-lint" run --config "$(CURDIR)/.golangci.yml") || exit; done
	git grep -lE '^#!.*\b(ba)?sh$$' -- ':!*.go' ':!*.md' | xargs shellcheck
	cd examples/spectrum && /usr/bin/python3 -m flake8 && /usr/bin/python3 -m mypy
	cd internal/serve && npm ci --no-audit --no-fund && npm run lint

generate: setup
	@scripts/setup generate
	go generate -tags $(TAGS) ./...

setup:
	@scripts/setup build

setup-test:
	@scripts/setup build test

clean:
	rm -rf bin demo
