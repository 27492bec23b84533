package agent_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/providers"
	"phax.dev/phax/providers/route"
)

const (
	gemini = "gemini-cli"
	// plain is a declared CLI that prints text.
	plain = "plain"
)

const userProviders = `providers: {
	"codex-cli": enabled: true
	"mistral-vibe": enabled: true
	"gemini-cli": enabled: true
	plain: {executable: "plain", families: text: models: [{id: "text-1"}], declared: args: ["--model={model}"]}
}`

// rig is a call to a shell script that stands in for a provider's CLI.
type rig struct {
	t    *testing.T
	dir  string
	call agent.Try
}

func newRig(t *testing.T, provider string, mode dag.Mode, config string) *rig {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{t: t, dir: dir}
	t.Setenv("HOME", r.path("home"))
	t.Setenv("RIG", dir)
	for _, name := range []string{
		"PHAX_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "VIBE_HOME",
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN",
	} {
		t.Setenv(name, "")
	}
	t.Setenv("PATH", r.path("bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	r.write("home/.phax/providers.cue", userProviders)
	var kept []string
	for _, name := range []string{"args", "env", "stdin", "kept"} {
		r.write(name, "")
		kept = append(kept, strconv.Quote(r.path(name)))
	}
	r.write("home/.phax/config.cue", "security: filesystem: allowWrite: ["+strings.Join(kept, ", ")+"]")
	r.write("repo/phax.cue", fmt.Sprintf("security: profile: %q\n%s", mode, config))
	r.write("tree/file", "")
	p, err := eval.Open(r.path("repo"), eval.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	routing, err := p.Routing()
	if err != nil {
		t.Fatal(err)
	}
	choice := dag.Choice{Model: "sonnet", Effort: "high"}
	if provider == plain {
		choice.Model = "text-1"
	}
	routes, err := route.Resolve(routing, choice, dag.Unsafe, []string{provider})
	if err != nil {
		t.Fatal(err)
	}
	r.call = agent.Try{
		Route: routes[0], Request: providers.Request{Prompt: "Do it."}, Timeout: time.Minute,
		Policy: sandbox.Policy{
			Security: p.Config.Security,
			Root:     p.Root,
			Worktree: r.path("tree"),
			State:    p.Config.Home,
		},
	}
	return r
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) write(name, content string) {
	if err := os.MkdirAll(filepath.Dir(r.path(name)), 0o755); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(r.path(name), []byte(content), 0o755); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) read(name string) string {
	content, err := os.ReadFile(r.path(name))
	if err != nil {
		r.t.Fatal(err)
	}
	return string(content)
}

// install makes the CLI a script, which first keeps its arguments, environment and stdin.
func (r *rig) install(script string) {
	const keep = `printf '%s ' "$@" >"$RIG/args"; env >"$RIG/env"; cat >"$RIG/stdin"`
	r.write("bin/"+r.call.Route.CLI.Executable, "#!/bin/sh\n"+keep+"\n"+script+"\n")
}

func (r *rig) run(script string) providers.Outcome {
	r.t.Helper()
	r.install(script)
	out, err := agent.Run(context.Background(), r.call)
	if err != nil {
		r.t.Fatal(err)
	}
	return out
}

// replay is a command that prints a recording.
func replay(name string) string {
	path, _ := filepath.Abs(filepath.Join("testdata", name+".jsonl"))
	return "cat " + dag.Quote(path)
}

func kindOf(out providers.Outcome) providers.FailureKind {
	if out.Failure == nil {
		return ""
	}
	return out.Failure.Kind
}

// holds checks text for each of wants, and for the lack of those that start with "!".
func holds(t *testing.T, what, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if part, negated := strings.CutPrefix(want, "!"); strings.Contains(text, part) == negated {
			t.Errorf("%s: want %s in\n%.3000s", what, want, text)
		}
	}
}
