//go:build cli || e2e

package realcli

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/sandbox"
)

// phax is the program under test.
var phax string

// strength is the sandbox that this machine has.
var strength sandbox.Strength

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "phax-bin-")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	phax = filepath.Join(dir, "phax")
	if out, err := exec.Command("go", "build", "-o", phax, "phax.dev/phax/cmd/phax").CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	policy := sandbox.Policy{
		Security: dag.Security{Mode: dag.Secure},
		Root:     filepath.Join(dir, "checkout"),
		State:    filepath.Join(dir, "state"),
	}
	enforced, err := sandbox.Check(context.Background(), policy)
	if err != nil {
		log.Panic(err)
	}
	strength = enforced.Strength
	m.Run()
}

// fixPlan is a phase whose prompt does not mention all that its gate wants.
const fixPlan = `name: "greet"
effort: "low"
phases: hello: prompt: "Create hello.txt with the one word hello in it. Run no command."`

const fixGate = `#!/bin/sh
grep -qx hello hello.txt && grep -qx bye bye.txt || { echo 'Also create bye.txt with the one word bye in it.'; exit 1; }
`

// fixRepo makes a repository for fixPlan, with every provider enabled.
func (s *scratch) fixRepo() {
	s.write("state/providers.cue", enableAll)
	s.env = append(s.env, "PHAX_HOME="+s.path("state"))
	s.write("repo/phax.cue", `gateProfiles: default: [{command: "./gate.sh"}]`)
	s.write("repo/gate.sh", fixGate)
	s.write("repo/plan.cue", fixPlan)
	s.commit()
}

// fixFlow runs fixPlan, and checks that the wanted provider has finished it.
func (s *scratch) fixFlow(want string, flags ...string) {
	s.t.Helper()
	status := gjson.Parse(s.run(phax, append([]string{"run", "plan.cue", "--json"}, flags...)...))
	if status.Get("state").String() != "review_open" || status.Get("phases.0.provider").String() != want {
		s.t.Errorf("the status is %s", status)
	}
	if changed := s.run("git", "diff", "--name-only", "main", "phax/greet"); changed != "bye.txt\nhello.txt" {
		s.t.Errorf("the result changes\n%s", changed)
	}
}

// modeFor is the least confining mode, short of unsafe, that a provider can run in.
func modeFor(t *testing.T, provider string) string {
	if provider != gemini && provider != dag.Vibe {
		return "secure"
	}
	if strength != sandbox.Box {
		t.Skip("isolated mode needs the box")
	}
	return "isolated"
}
