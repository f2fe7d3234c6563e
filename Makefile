# make demo | build | runtime | install | dist | test | lint | bench; see docs/install.md.

# GoCV builds against OpenCV 4.6 only with the modules that we use.
export TAGS := gocv_specific_modules,gocv_videoio

PREFIX ?= /usr/local
VERSION := $(shell scripts/version)

# OPENCV=/prefix builds against the OpenCV, FFmpeg and libheif installed there.
ifdef OPENCV
override OPENCV := $(abspath $(OPENCV))
export OPENCV
export PKG_CONFIG_PATH := $(OPENCV)/lib/pkgconfig:$(PKG_CONFIG_PATH)
# Go's build cache does not see pkg-config's answers, but it sees these.
export CGO_CPPFLAGS += -I$(OPENCV)/include/opencv4
export CGO_LDFLAGS += -Wl,-rpath,$(OPENCV)/lib -Wl,-rpath-link,$(OPENCV)/lib
endif

# Debian on x86 also packs for arm64. Ubuntu keeps its arm64 packages elsewhere.
CROSS ?= $(if $(filter debian-x86_64,$(shell . /etc/os-release && echo "$$ID-$$(uname -m)")),arm64)

GO_BUILD = go build -tags $(TAGS) -ldflags '-X main.version=$(VERSION)'

# Go's own limit of ten minutes is too short for a busy machine.
GO_TEST = go test -timeout 30m

MODULES = $(patsubst %/go.mod,%,$(shell find . -name go.mod -not -path '*/testdata/*' -not -path './.*'))

# The packages that do not reach cgo, not even in their tests.
PURE = $(shell go list -tags $(TAGS) -test -f '{{.ImportPath}} {{.Deps}}' ./... | awk '!/gocv\.io|onnxruntime_go|media\/internal\/(av|icc)/ && sub(/\.test$$/, "", $$1) {print $$1}')

.PHONY: build build-arm64 demo runtime install dist check-dist test race purego nocgo arm64 bench model lint generate setup setup-test clean

build: setup
	$(GO_BUILD) -o bin/ ./cmd/...

build-arm64: setup
	@scripts/setup cross
	scripts/for-arm64 $(GO_BUILD) -o bin/arm64/ ./cmd/...

demo: build
	rm -f demo/photo.png demo/defect.png demo/taught.png
	mkdir -p demo
	@printf '\nThe embedded model labels a photograph that it was not taught:\n'
	bin/streamcode label samples/palace/palace.jpg --overlay demo/photo.png
	@printf '\nA detector learns clean gravel from one picture, and finds a nail in another:\n'
	bin/streamcode train samples/surfaces/gravel --out demo/gravel.model
	bin/streamcode label samples/nail.png --model demo/gravel.model --overlay demo/defect.png
	@printf '\nA model learns brick, grass and gravel from one picture each:\n'
	bin/streamcode train samples/surfaces --out demo/surfaces.model
	bin/streamcode label samples/mosaic.png --model demo/surfaces.model --overlay demo/taught.png
	@printf '\nSee demo/photo.png, demo/defect.png and demo/taught.png.\n'

# ONNX Runtime, for train --network.
runtime: setup
	@scripts/setup runtime
	go run ./cmd/streamcode-plugin-onnx install

install: build
	scripts/install "$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

dist: build $(CROSS:%=build-%)
	@scripts/setup dist
	rm -rf dist
	VERSION='$(VERSION)' scripts/dist
	$(if $(CROSS),VERSION='$(VERSION)' PROGRAMS=bin/arm64 scripts/for-arm64 scripts/dist)

check-dist: dist setup-test
	scripts/check-dist

test: setup-test
	for module in $(MODULES); do (cd $$module && $(GO_TEST) -tags $(TAGS) $(TESTFLAGS) ./...) || exit; done

race: setup-test
	$(GO_TEST) -tags $(TAGS) -race -short ./...

# The plain-Go twins of the vector kernels, and the AVX2 kernels that AVX-512 would replace.
purego: setup-test
	GODEBUG=cpu.avx512f=off $(GO_TEST) -short ./internal/simd ./riemann ./plugins/covariance ./plugins/sqrtdensity
	$(GO_TEST) -tags $(TAGS),purego -short ./...

# Only pipeline/media, what imports it, and the plugin for networks may need cgo.
nocgo: setup
	test "$$(go list -tags $(TAGS) -f '{{range .Imports}}{{if eq . "gocv.io/x/gocv"}}{{$$.ImportPath}}{{end}}{{end}}' ./...)" = "$$(go list -m)/pipeline/media"
	! go list -tags $(TAGS) -deps ./cmd/streamcode | grep onnxruntime
	CGO_ENABLED=0 go build $$(go list -tags $(TAGS) -f '{{if .GoFiles}}{{.ImportPath}} {{.Deps}}{{end}}' ./... | awk '!/gocv\.io|onnxruntime_go|media\/internal\/(av|icc)/ {print $$1}')

# What the tests themselves build is for this machine, which can start it.
arm64: setup-test
	@scripts/setup arm64
	STREAMCODE_EMULATOR=$$(command -v qemu-aarch64) GOARCH=arm64 CGO_ENABLED=0 \
		$(GO_TEST) -short -exec 'env -u GOARCH qemu-aarch64' $(TESTFLAGS) $(PURE)

bench: PARTS = presets wide maps similar $(if $(NETWORK),network) serve line
bench: build
	@scripts/setup bench >&2
	@scripts/bench $(PARTS)

model: setup
	@test -d "$(DATA)" || { echo "usage: make model DATA=folder" >&2; exit 2; }
	go run -tags $(TAGS) ./train/internal/embedded models/marks.tsv "$(DATA)" models/embedded.model
	$(MAKE) build

lint: setup
	@scripts/setup lint
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	for module in $(MODULES); do go -C $$module vet -tags $(TAGS) ./... || exit; done
	for module in $(MODULES); do (cd $$module && "$(CURDIR)/scripts/golangci-lint" run --config "$(CURDIR)/.golangci.yml") || exit; done
	git grep -lE '^#!.*\b(ba)?sh$$' -- ':!*.go' ':!*.md' | xargs shellcheck
	for example in spectrum points; do (cd examples/$$example && /usr/bin/python3 -m flake8 && /usr/bin/python3 -m mypy) || exit; done
	cd cmd/streamcode/internal/serve && npm ci --no-audit --no-fund && npm run lint

generate: setup
	@scripts/setup generate
	go generate -tags $(TAGS) ./...

setup:
	@scripts/setup build

setup-test: runtime
	@scripts/setup build test

clean:
	rm -rf bin demo dist
