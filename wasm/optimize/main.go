// Command optimize makes a module from Go's linker faster and smaller. docs/architecture.md gives the reasons.
//
//	optimize [-debug] [-strip] IN OUT
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"
)

// release is the one whose code and tables this command knows.
const release = "go1.27"

func main() {
	log.SetFlags(0)
	var o options
	flag.BoolVar(&o.debug, "debug", false, "keep the names and lines that profiles and stack traces need")
	flag.BoolVar(&o.strip, "strip", false, "trap on a bug, and drop the runtime's means of debugging and most of reflection, unless -debug is set")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: optimize [-debug] [-strip] IN OUT")
	}
	if !strings.HasPrefix(runtime.Version(), release) {
		log.Fatalf("optimize knows the output of %s. CONTRIBUTING.md says how to move to %s.", release, runtime.Version())
	}
	binary, err := os.ReadFile(flag.Arg(0))
	if err == nil {
		binary, err = optimize(binary, o)
	}
	if err == nil {
		err = os.WriteFile(flag.Arg(1), binary, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

type options struct{ debug, strip bool }

func optimize(binary []byte, o options) ([]byte, error) {
	m, err := readModule(binary)
	if err != nil {
		return nil, err
	}
	if err := m.readRecords(); err != nil {
		return nil, err
	}
	roles, err := rolesOf(m)
	if err != nil {
		return nil, err
	}
	strips := o.strip && !o.debug
	var messages []span
	if strips {
		messages = messagesOf(m)
		strip(m, roles)
	}
	for _, f := range m.functions {
		if !f.followsGo() {
			continue
		}
		if err := restructure(f, roles, !o.debug); err != nil {
			return nil, fmt.Errorf("%s: %w", f.name, err)
		}
		shortenCalls(f)
		shorten(f)
		nameFrame(f)
		inlineBulk(f)
	}
	growAhead(m)
	if strips {
		prune(m, messages)
	}
	if !o.debug {
		m.dropCustomSections()
		if err := m.writeRecords(); err != nil {
			return nil, err
		}
	}
	return m.encode(), nil
}
