package collector

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestCollectionsStayFewWhereTheLimitLeavesNoRoom(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "churn.wasm")
	forJS := append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	output(t, forJS, "go", "build", "-trimpath", "-ldflags=-X runtime.godebugDefault=gcstoptheworld=2", "-o", binary, "testdata/churn.go")
	loader := filepath.Join(output(t, nil, "go", "env", "GOROOT"), "lib/wasm/wasm_exec_node.js")
	for heap, every := range map[string]string{"more is live than the limit": "1", "little is live, but it is scattered": "8"} {
		// Go's loader has little room for the environment.
		printed := output(t, []string{}, "node", loader, binary, every)
		if collections, err := strconv.Atoi(printed); err != nil || collections == 0 || collections > 10 {
			t.Errorf("where %s, it collected %s times", heap, printed)
		}
	}
}

func output(t *testing.T, env []string, program string, arguments ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Env = env
	printed, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	return strings.TrimSpace(string(printed))
}
