//go:build toolchains

package toolchains

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// exitGate is phax's exit code for a gate that has failed.
const exitGate = 4

// green runs a shell command as the one phase of a plan, which must pass. Its work is on the branch phax/green.
func green(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(runPhase(ts, "green", args))
}

// red is like green, but a gate must fail.
func red(ts *testscript.TestScript, _ bool, args []string) {
	err := runPhase(ts, "red", args)
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	if !hasExited || exit.ExitCode() != exitGate {
		ts.Fatalf("want exit status %d, got %v", exitGate, err)
	}
}

func runPhase(ts *testscript.TestScript, name string, args []string) error {
	if len(args) != 1 {
		ts.Fatalf("usage: %s COMMAND", name)
	}
	path := ts.Getenv("WORK") + "/" + name + ".cue"
	plan := fmt.Sprintf("name: %q\nphases: change: run: [\"sh\", \"-ec\", %q]\n", name, args[0])
	ts.Check(os.WriteFile(path, []byte(plan), 0o644))

	err := ts.Exec("phax", "run", path)
	if !strings.Contains(ts.ReadFile("stdout")+ts.ReadFile("stderr"), "secure, in the "+*strength) {
		ts.Fatalf("phax does not say that it has the %s", *strength)
	}
	return err
}
