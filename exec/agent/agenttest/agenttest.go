// Package agenttest lets a shell script stand in for an agent's CLI in tests.
package agenttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
)

// CostUSD is what a call costs that ends with reply or finish.
const CostUSD = 0.25

const prelude = `
dir=${0%/*}
prompt=$(cat)
handoff='## What was delivered\nIt.\n## Key decisions and why\nNone.\n'
handoff=$handoff'## Exact locations\nHere.\n## What the next phase needs to know\nNothing.'
progress() { printf '{"type":"tool","name":"working","cost":%s}\n' "$1"; }
reply() {
	echo "$PHAX_PHASE.$PHAX_STEP" >>"$dir/calls"
	printf '{"type":"end","message":"%s","cost":0.25}\n' "$1"
	exit
}
finish() { reply "$handoff"; }
limited() { echo "$PHAX_PHASE.limited" >>"$dir/calls"; echo 'usage limit' >&2; exit 1; }
logged_out() { echo "$PHAX_PHASE.logged-out" >>"$dir/calls"; echo 'no login' >&2; exit 1; }
echo '{"type":"start","session":"one"}'
`

// Agent is a scripted CLI.
type Agent struct {
	CLI dag.CLI
	// Dir is outside any worktree, so that a test can leave files there for the script, which has it as $dir.
	Dir string

	t *testing.T
}

// New returns an agent that runs script in the worktree, with the prompt in $prompt. The script can call:
//
//	progress USD   to report an activity, and what it has cost
//	reply TEXT     to end with a message, in which \n is a newline
//	finish         to end with a whole handoff, as it does when the script runs out
//	limited        to fail at a usage limit
//	logged_out     to fail for want of a login
func New(t *testing.T, script string) Agent {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "agent.sh")
	if err := os.WriteFile(path, []byte(prelude+script+"\nfinish\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	ofType := func(name string) map[string]string { return map[string]string{"type": name} }
	declared := &dag.Declared{
		Args:   []string{"-e", path},
		Resume: []string{"{session}"},
		Events: []dag.EventRule{
			{When: ofType("start"), Session: "session"},
			{When: ofType("tool"), Tool: "name", CostUSD: "cost"},
			{When: ofType("end"), Message: "message", CostUSD: "cost", Done: true},
		},
		Failures: []dag.FailureRule{
			{Contains: "usage limit", Kind: string(providers.UsageLimit)},
			{Contains: "no login", Kind: string(providers.Login)},
		},
	}
	return Agent{CLI: dag.CLI{Executable: "sh", Declared: declared}, Dir: dir, t: t}
}

// TakeCalls returns the calls that have ended since it was last called, each as PHASE.STEP.
// For a call that failed, STEP is "limited" or "logged-out".
func (a Agent) TakeCalls() []string {
	a.t.Helper()
	path := filepath.Join(a.Dir, "calls")
	text, _ := os.ReadFile(path)
	if err := os.RemoveAll(path); err != nil {
		a.t.Fatal(err)
	}
	return strings.Fields(string(text))
}
