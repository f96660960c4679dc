#!/bin/sh
# For `go test -exec`: optimizes a test binary for GOOS=js, and runs it in Node.
set -eu
binary=$1
shift
GOOS='' GOARCH='' go run -C "$(dirname "$0")" . -debug "$binary" "$binary"
# Go's loader has little room for the environment.
exec env -i "$(command -v node)" --stack-size=8192 "$(go env GOROOT)/lib/wasm/wasm_exec_node.js" "$binary" "$@"
