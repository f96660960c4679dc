package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

func TestAnOptimizedProgramPrintsWhatTheNativeOneDoes(t *testing.T) {
	folder, _, optimized := build(t, "mazes.go", generated(rand.New(rand.NewPCG(1, 2))))
	rest, _, err := run(t, optimized, 1<<16)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(runGo(t, folder, nil, "run", "main.go")) {
		var same bool
		if rest, same = strings.CutPrefix(rest, line); !same {
			t.Fatalf("it printed %.40q in place of %q", rest, line)
		}
	}
}

func TestGrowingAheadLeavesAProgramAllTheMemoryThatThereIs(t *testing.T) {
	_, plain, optimized := build(t, "hoard.go", "")
	for _, pages := range []uint32{1000, 1125} {
		want, _, _ := run(t, plain, pages)
		got, lastWords, _ := run(t, optimized, pages)
		if len(want) < 50 || got != want || !strings.Contains(lastWords, "out of memory") {
			t.Errorf("of %d pages it got %d MB, not %d, and said %.80q", pages, len(got), len(want), lastWords)
		}
	}
}

// build compiles a program from testdata, with more code, as main.go in a folder of its own.
func build(t *testing.T, name, more string) (folder string, plain, optimized []byte) {
	t.Helper()
	source, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	folder = t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "main.go"), append(source, more...), 0o644); err != nil {
		t.Fatal(err)
	}
	runGo(t, folder, []string{"GOOS=wasip1", "GOARCH=wasm"}, "build", "-o", "main.wasm", "main.go")
	if plain, err = os.ReadFile(filepath.Join(folder, "main.wasm")); err == nil {
		optimized, err = optimize(plain, false)
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder, plain, optimized
}

func run(t *testing.T, binary []byte, pages uint32) (stdout, stderr string, err error) {
	host := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfig().WithMemoryLimitPages(pages))
	defer host.Close(t.Context())
	wasi_snapshot_preview1.MustInstantiate(t.Context(), host)
	var out, errors strings.Builder
	_, err = host.InstantiateWithConfig(t.Context(), binary, wazero.NewModuleConfig().WithStdout(&out).WithStderr(&errors))
	return out.String(), errors.String(), err
}

// generated returns functions with any shape of loop, which pause, panic and
// grow their stacks anywhere, and assignments of each size.
func generated(random *rand.Rand) string {
	actions := []string{"", "", "", "runtime.Gosched()", "w.deepen(30)", "w.stumble()", "w.pull()"}
	var code strings.Builder
	code.WriteString("func init() {\n")
	for range 150 {
		code.WriteString("mazes = append(mazes, func(w *walk) {\nsum := w.trail\n")
		// Go recovers by one path from a defer that it has inlined, and by another from one in a loop.
		code.WriteString([]string{"", "defer w.recover()\n", "for range 2 { defer w.recover() }\n"}[random.IntN(3)])
		places := 1 + random.IntN(12)
		for place, exit := range random.Perm(places) {
			fmt.Fprintf(&code, "place%d:\nsum = 3*sum + %[1]d\n%s\n", place, actions[random.IntN(len(actions))])
			fmt.Fprintf(&code, "w.pass(sum)\nif w.turns() { goto place%d }\n", exit)
			fmt.Fprintf(&code, "if sum%%3 == 0 && w.turns() { goto place%d }\n", random.IntN(places))
		}
		code.WriteString("})\n")
	}
	for size := range 150 {
		at := func(offset int) string { return fmt.Sprintf("(*[%d]byte)(b[%d:])", size, offset) }
		fmt.Fprintf(&code, "assignments = append(assignments, func(b []byte) { assign(%s, %s, %s) })\n", at(1), at(300), at(600))
	}
	return code.String() + "}\n"
}

func runGo(t *testing.T, folder string, env []string, arguments ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", arguments...)
	command.Dir, command.Env = folder, append(os.Environ(), env...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}
