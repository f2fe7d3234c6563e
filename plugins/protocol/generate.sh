#!/bin/sh
# Compiles extractor.proto for Go and for the Python example. Needs protoc.
set -eu
cd "$(dirname "$0")"
tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
GOBIN=$tools go install google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
GOBIN=$tools go install google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2
PATH=$tools:$PATH protoc extractor.proto \
	--go_out=paths=source_relative:. --go-grpc_out=paths=source_relative:. \
	--python_out=../../examples/spectrum --pyi_out=../../examples/spectrum
