#!/bin/sh
# Builds, and runs every test. Those in Go need no build, so they run beside the others and report last.
set -u
cd "$(dirname "$0")"

report=$(mktemp)
trap 'rm -f "$report"' EXIT
# A job in the background does not hear Ctrl-C.
trap 'kill 0' INT
npm run test:go >"$report" 2>&1 &
go_tests=$!

sh build.sh && npm run test:js && npm run test:hosts
status=$?

wait "$go_tests" || status=1
cat "$report"
[ "$status" = 0 ] || echo "Some tests failed." >&2
exit "$status"
