// Package wasm_test holds the native build and the wasip1 build to the cases
// in testdata/cases.json. js/test/cases.test.js does the same for the js build.
package wasm_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"limid/wasm/stdio"
)

type sharedCase struct {
	Name      string
	ModelFile string
	// Request stays as written, since the order of a tree's branches matters.
	Request map[string]json.RawMessage
	// Expect is a part of the reply, known from outside the solver.
	Expect any
}

func TestNativeAndWazeroAgreeOnTheSharedCases(t *testing.T) {
	inWazero := compileWASI(t)
	var cases []sharedCase
	unmarshal(t, readTestdata(t, "cases.json"), &cases)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			if c.ModelFile != "" {
				c.Request["model"] = readTestdata(t, c.ModelFile)
			}
			request, err := json.Marshal(c.Request)
			if err != nil {
				t.Fatal(err)
			}
			var native, wasi any
			reply, _ := stdio.Answer(t.Context(), request)
			unmarshal(t, reply, &native)
			unmarshal(t, inWazero(t, request), &wasi)
			if difference := missing(c.Expect, native, "reply"); difference != "" {
				t.Errorf("native: %s, in %s", difference, reply)
			}
			if difference := missing(native, wasi, "reply") + missing(wasi, native, "reply"); difference != "" {
				t.Errorf("wazero differs from native: %s", difference)
			}
		})
	}
}

func TestABadRequestGetsAnErrorReply(t *testing.T) {
	for request, want := range map[string]string{
		"":                           `{"code": "parse_error"}`,
		"{\n\"op\": }":               `{"code": "parse_error", "line": 2}`,
		`[]`:                         `{"code": "parse_error"}`,
		`{"op": "solv"}`:             `{"code": "invalid_option", "message": "Unknown op \"solv\". Did you mean \"solve\"?"}`,
		`{"op": "solve", "opts": 1}`: `{"code": "invalid_option", "path": "opts"}`,
	} {
		var expected, got any
		reply, ok := stdio.Answer(t.Context(), []byte(request))
		unmarshal(t, reply, &got)
		unmarshal(t, []byte(`{"error": `+want+`}`), &expected)
		if difference := missing(expected, got, "reply"); ok || difference != "" {
			t.Errorf("%q: ok is %v; %s", request, ok, difference)
		}
	}
}

// compileWASI builds the module as build.sh does, and returns a function that runs it on a request.
func compileWASI(t *testing.T) func(*testing.T, []byte) []byte {
	path := filepath.Join(t.TempDir(), "limid-wasi.wasm")
	build := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-o", path, "./wasi")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	for _, step := range []*exec.Cmd{build, exec.CommandContext(t.Context(), "go", "run", "./optimize", path, path)} {
		if output, err := step.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	runtime := wazero.NewRuntime(t.Context())
	t.Cleanup(func() { _ = runtime.Close(t.Context()) })
	wasi_snapshot_preview1.MustInstantiate(t.Context(), runtime)
	module, err := runtime.CompileModule(t.Context(), binary)
	if err != nil {
		t.Fatal(err)
	}
	return func(t *testing.T, request []byte) []byte {
		var stdout, stderr bytes.Buffer
		config := wazero.NewModuleConfig().WithName("").WithSysNanotime().WithSysWalltime().WithRandSource(rand.Reader).
			WithStdin(bytes.NewReader(request)).WithStdout(&stdout).WithStderr(&stderr)
		_, err := runtime.InstantiateModule(t.Context(), module, config)
		if failed := bytes.HasPrefix(stdout.Bytes(), []byte(`{"error"`)); failed != (err != nil) || stderr.Len() > 0 {
			t.Fatalf("the module ended with %v after writing %s%s", err, &stdout, &stderr)
		}
		return stdout.Bytes()
	}
}

// missing describes the first part of want that got lacks. Times are not compared.
func missing(want, got any, path string) string {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range want {
			if difference := missing(value, fields[name], path+"."+name); difference != "" && name != "milliseconds" {
				return difference
			}
		}
		return ""
	case []any:
		if items, _ := got.([]any); len(items) == len(want) {
			for i, value := range want {
				if difference := missing(value, items[i], fmt.Sprintf("%s[%d]", path, i)); difference != "" {
					return difference
				}
			}
			return ""
		}
	case float64:
		if x, ok := got.(float64); ok && math.Abs(x-want) <= 1e-9*math.Abs(want) {
			return ""
		}
	default:
		if want == got {
			return ""
		}
	}
	return fmt.Sprintf("%s is %v, not %v", path, got, want)
}

func readTestdata(t *testing.T, name string) []byte {
	data, err := os.ReadFile(filepath.Join("..", "testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func unmarshal(t *testing.T, data []byte, into any) {
	t.Helper()
	if err := json.Unmarshal(data, into); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
}
