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
	source, err := os.ReadFile("testdata/program.go")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	source = append(source, generated(rand.New(rand.NewPCG(1, 2)))...)
	if err := os.WriteFile(filepath.Join(folder, "main.go"), source, 0o644); err != nil {
		t.Fatal(err)
	}
	want := runGo(t, folder, nil, "run", "main.go")
	runGo(t, folder, []string{"GOOS=wasip1", "GOARCH=wasm"}, "build", "-o", "main.wasm", "main.go")
	binary, err := os.ReadFile(filepath.Join(folder, "main.wasm"))
	if err != nil {
		t.Fatal(err)
	}
	if binary, err = optimize(binary, false); err != nil {
		t.Fatal(err)
	}

	host := wazero.NewRuntime(t.Context())
	defer host.Close(t.Context())
	wasi_snapshot_preview1.MustInstantiate(t.Context(), host)
	var got strings.Builder
	if _, err := host.InstantiateWithConfig(t.Context(), binary, wazero.NewModuleConfig().WithStdout(&got).WithStderr(&got)); err != nil {
		t.Fatal(err)
	}
	rest := got.String()
	for line := range strings.Lines(want) {
		var same bool
		if rest, same = strings.CutPrefix(rest, line); !same {
			t.Fatalf("it printed %.40q in place of %q", rest, line)
		}
	}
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
