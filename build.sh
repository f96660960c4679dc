#!/bin/sh
# Builds dist/: the four WebAssembly modules, Go's loader and the JavaScript.
# LIMID_DEBUG=1 keeps the names and lines that profiles and stack traces need.
# LIMID_OPTIMIZE=0 leaves the modules as Go's linker wrote them. An argument names a new folder to fill instead.
set -eu
cd "$(dirname "$0")"

command -v go >/dev/null || {
  echo "Building limid needs Go 1.21 or later on PATH. The packed tarball needs none." >&2
  exit 1
}
# The SIMD kernels need this release, which an older Go fetches.
export GOTOOLCHAIN=go1.27.3
# The tools take less time where they collect less often.
export GOGC=400

[ -x node_modules/.bin/tsc ] || npm ci --ignore-scripts --include=dev

if [ $# -eq 0 ]; then rm -rf dist; fi
out=${1:-dist}
mkdir "$out"
if [ "${LIMID_OPTIMIZE:-1}" = 0 ]; then linked=$out; else linked=.cache; fi
module() {
  system=$1 program=$2 file=$3 optimizing=$4
  shift 4
  GOOS=$system GOARCH=wasm go build "$@" -trimpath -buildvcs=false -o "$linked/$file" "./wasm/$program"
  [ "$linked" = "$out" ] || go run ./wasm/optimize ${LIMID_DEBUG:+-debug} $optimizing "$linked/$file" "$out/$file"
}
# On one thread, nothing is gained by collecting while the program runs. A collector that stops it needs no write barriers:
# the first flag is safe only with the second. The threshold leaves out a second path, on the stack, for each short slice.
for_javascript() {
  module js "$@" -gcflags='limid/...=-wb=false -d=variablemakethreshold=0' -ldflags='-X runtime.godebugDefault=gcstoptheworld=2'
}
for_javascript solver limid.wasm -strip -tags plain
for_javascript analysis limid-analysis.wasm -strip
for_javascript formats limid-formats.wasm ''
module wasip1 wasi limid-wasi.wasm ''

# The modules as imports, of which "imports" in package.json picks one for each host.
imported() {
  printf 'import module from "./%s";\nexport default () => module;\n' "$1"
}
for name in limid limid-analysis limid-formats; do
  imported "$name.wasm?module" >"$out/$name.edge-light.js"
  {
    echo 'import { gunzipSync, strToU8 } from "fflate/browser";'
    printf 'export default () => gunzipSync(strToU8(atob("'
    gzip -9n <"$out/$name.wasm" | base64 | tr -d '\r\n'
    echo '"), true));'
  } >"$out/$name.inline.js"
done
# Wrangler uploads every .wasm file that it meets, used or not. So the other two are inline there, where it can drop them.
imported limid.wasm >"$out/limid.workerd.js"

# Go's loader writes to globalThis and sets timers, so it gets private ones.
{
  echo 'export function createGo(globalThis) {'
  echo 'const { fs, crypto, performance, setTimeout, clearTimeout, TextEncoder, TextDecoder } = globalThis;'
  cat "$(go env GOROOT)/lib/wasm/wasm_exec.js"
  echo 'return new globalThis.Go();'
  echo '}'
} >"$out/go.js"
cat "$(go env GOROOT)/LICENSE" >"$out/go.LICENSE"

# Comments stay in the types, where an editor shows them, and out of what a page downloads.
node_modules/.bin/tsc -p js/src --outDir "$out" --emitDeclarationOnly
node_modules/.bin/tsc -p js/src --outDir "$out" --declaration false --removeComments --noCheck
chmod +x "$out/cli/main.js"
