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
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

func TestAnOptimizedProgramPrintsWhatTheNativeOneDoes(t *testing.T) {
	for _, o := range []options{{}, {strip: true}} {
		t.Run(fmt.Sprintf("%+v", o), func(t *testing.T) {
			t.Parallel()
			mazes := generated(rand.New(rand.NewPCG(1, 2))) + fmt.Sprintf("const survivesFaults = %t\n", !o.strip)
			folder, plain, optimized := build(t, "mazes.go", mazes, o)
			assertPrintsAsNative(t, folder, optimized)
			for name, slow := range map[string]func([]instruction) bool{"jumps through a table": jumpsThroughTable, "short copies by the host": copiesByHost} {
				if before, after := count(t, plain, slow), count(t, optimized, slow); before < 100 || after > 0 {
					t.Errorf("of %d %s, %d are left", before, name, after)
				}
			}
		})
	}
}

func TestAStrippedProgramKeepsWhatTheRuntimeReadsOfTypes(t *testing.T) {
	t.Parallel()
	folder, _, optimized := build(t, "types.go", everyMask(), options{strip: true})
	assertPrintsAsNative(t, folder, optimized)
	if got := run(t, optimized, 2000, "types", "reflect"); got.err == nil || strings.Contains(got.stdout, "equal") {
		t.Errorf("reflection on fields that are gone did not trap, and it printed %q", got.stdout)
	}
}

// everyMask returns a struct with each pattern of pointers in seven words. The linker stores a pattern and an equal text once.
func everyMask() string {
	var code strings.Builder
	code.WriteString("func init() {\n")
	for mask := 1; mask < 128; mask++ {
		var fields, values, sum string
		for i := range 7 {
			if mask>>i&1 == 0 {
				fields, values = fields+fmt.Sprintf("f%d int;", i), values+"0,"
			} else {
				fields, values, sum = fields+fmt.Sprintf("f%d *[4]int;", i), values+"&[4]int{1},", sum+fmt.Sprintf("+v.f%d[0]", i)
			}
		}
		fmt.Fprintf(&code, "{ v := &struct{%s}{%s}; sums = append(sums, func() int { return %s }) }\n", fields, values, sum)
	}
	return code.String() + "}\n"
}

func assertPrintsAsNative(t *testing.T, folder string, binary []byte) {
	t.Helper()
	got := run(t, binary, 2000)
	if got.err != nil {
		t.Fatal(got.err, got.stderr)
	}
	rest := got.stdout
	for line := range strings.Lines(runGo(t, folder, nil, "run", "main.go")) {
		var same bool
		if rest, same = strings.CutPrefix(rest, line); !same {
			t.Fatalf("it printed %.40q in place of %q", rest, line)
		}
	}
	if rest != "" {
		t.Errorf("it went on to print %.40q", rest)
	}
}

func jumpsThroughTable(code []instruction) bool {
	return code[0] == block && code[1] == get(pcLocal) && code[2].op() == opBrTable
}

func copiesByHost(code []instruction) bool {
	return code[0].op() == opI32Const && (code[1] == memoryCopy || code[1] == memoryFill) && code[0].operand() <= longestInline
}

// count finds how often a pattern of up to three instructions occurs in a module.
func count(t *testing.T, binary []byte, pattern func([]instruction) bool) (n int) {
	m, err := readModule(binary)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range m.functions {
		for at := range len(f.code) - 2 {
			if pattern(f.code[at:]) {
				n++
			}
		}
	}
	return n
}

func TestMemoryGrowsInFewStepsAndToItsLimit(t *testing.T) {
	_, plain, optimized := build(t, "hoard.go", "", options{strip: true})
	for _, pages := range []uint32{1000, 1060} {
		want, got := run(t, plain, pages), run(t, optimized, pages)
		if len(want.stdout) < 50 || got.stdout != want.stdout || !strings.Contains(got.stderr, "out of memory") {
			t.Errorf("of %d pages it got %d MB, not %d, and said %.80q", pages, len(got.stdout), len(want.stdout), got.stderr)
		}
		if got.growths > want.growths/2 {
			t.Errorf("it grew %d times, and %d without help", got.growths, want.growths)
		}
	}
}

// build compiles a program from testdata, with more code, as main.go in a folder of its own.
// It has no write barriers, like the modules, and its collector overwrites what it frees.
func build(t *testing.T, name, more string, o options) (folder string, plain, optimized []byte) {
	t.Helper()
	source, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	folder = t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "main.go"), append(source, more...), 0o644); err != nil {
		t.Fatal(err)
	}
	runGo(t, folder, []string{"GOOS=wasip1", "GOARCH=wasm"}, "build", "-trimpath", "-gcflags=-wb=false", "-ldflags=-X runtime.godebugDefault=gcstoptheworld=2,clobberfree=1", "-o", "main.wasm", "main.go")
	if plain, err = os.ReadFile(filepath.Join(folder, "main.wasm")); err == nil {
		optimized, err = optimize(plain, o)
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder, plain, optimized
}

type outcome struct {
	stdout, stderr string
	growths        int
	err            error
}

// countedMemory is a linear memory that counts its growths.
type countedMemory struct {
	bytes   []byte
	growths int
}

func (m *countedMemory) Allocate(_, most uint64) experimental.LinearMemory {
	m.bytes = make([]byte, most)
	return m
}

func (m *countedMemory) Reallocate(size uint64) []byte {
	m.growths++
	return m.bytes[:size]
}

func (*countedMemory) Free() {}

func run(t *testing.T, binary []byte, pages uint32, arguments ...string) outcome {
	memory := &countedMemory{}
	ctx := experimental.WithMemoryAllocator(t.Context(), memory)
	host := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithMemoryLimitPages(pages))
	defer host.Close(ctx)
	wasi_snapshot_preview1.MustInstantiate(ctx, host)
	var stdout, stderr strings.Builder
	_, err := host.InstantiateWithConfig(ctx, binary, wazero.NewModuleConfig().WithArgs(arguments...).WithStdout(&stdout).WithStderr(&stderr))
	return outcome{stdout.String(), stderr.String(), memory.growths, err}
}

// generated returns functions with any shape of loop, which pause, panic, collect and
// grow their stacks anywhere, and assignments of each size.
func generated(random *rand.Rand) string {
	actions := []string{"", "", "", "runtime.Gosched()", "w.deepen(30)", "w.stumble()", "w.pull()", "w.collect()", "box = w.box()", "w.pass(box[0])"}
	var code strings.Builder
	code.WriteString("func init() {\n")
	for range 150 {
		code.WriteString("mazes = append(mazes, func(w *walk) {\nsum, box := w.trail, w.box()\n")
		// Go recovers by one path from a defer that it has inlined, and by another from one in a loop.
		code.WriteString([]string{"", "defer w.recover()\n", "for range 2 { defer w.recover() }\n"}[random.IntN(3)])
		places := 1 + random.IntN(12)
		for place, exit := range random.Perm(places) {
			fmt.Fprintf(&code, "place%d:\nsum = 3*sum + %[1]d\n%s\n", place, actions[random.IntN(len(actions))])
			fmt.Fprintf(&code, "w.pass(sum)\nif w.turns() { goto place%d }\n", exit)
			fmt.Fprintf(&code, "if sum%%3 == 0 && w.turns() { goto place%d }\n", random.IntN(places))
		}
		code.WriteString("w.pass(box[0])\n})\n")
	}
	for size := range 270 {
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
