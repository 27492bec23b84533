package agent_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/providers"
)

var gates = []dag.Command{{Env: []string{"CI=1"}, Argv: []string{"go", "test", "-run", "A(B)"}}}

// keepSettings has a CLI keep the file that its last argument names.
const keepSettings = `for last; do :; done; cat "$last" >"$RIG/kept"; echo "SETTINGS=$last" >>"$RIG/env"; `

func (r *rig) enforced() agent.Enforcement {
	held, err := sandbox.Check(r.t.Context(), r.call.Policy)
	if err != nil {
		r.t.Fatal(err)
	}
	return agent.Enforced(r.call.Route, r.call.Policy, held, gates)
}

func TestClaudeRunsAnyCommandUnlessTheyAreListed(t *testing.T) {
	r := newRig(t, dag.Hub, dag.Secure, "")
	r.run(keepSettings)
	holds(t, "the flags", r.read("args"),
		"--strict-mcp-config", "--permission-mode bypassPermissions", "--project-config-root", "!--mcp-config", "!Web")
	holds(t, "the environment", r.read("env"), "CLAUDE_CODE_SHELL_PREFIX=/")
	if e := r.enforced(); e.CommandsEnforced || len(e.Gaps) > 0 {
		t.Errorf("got %+v", e)
	}

	r = newRig(t, dag.Hub, dag.Secure, `security: agentCommands: ["gofmt"]`)
	r.call.Request.Commands = gates
	r.run(keepSettings)
	holds(t, "the flags", r.read("args"), "--permission-mode dontAsk")
	want := `["Bash(CI=1 go test -run 'A\\(B\\)':*)","Bash(gofmt:*)"]`
	if got := gjson.Get(r.read("kept"), `permissions.allow.#(%"Bash*")#`).Raw; got != want {
		t.Errorf("the rules are %s, want %s", got, want)
	}
	if e := r.enforced(); !e.CommandsEnforced || len(e.Commands) != 2 {
		t.Errorf("got %+v", e)
	}
}

func TestDenyRulesKeepTheirMeaning(t *testing.T) {
	r := newRig(t, dag.Hub, dag.Secure, "")
	r.write("home/.claude/settings.json",
		`{"permissions":{"deny":["Read(/own)","Read(~/notes)","Bash(/bin/rm:*)"]}}`)
	r.write("repo/.claude/settings.json",
		`{"permissions":{"deny":["Edit(/gen/**)","Read(./.env)","Read(//etc/x)"]}}`)
	r.run(keepSettings + `echo "DIR=$PWD" >>"$RIG/env"`)
	dir := proc.Getenv(strings.Split(r.read("env"), "\n"), "DIR")
	holds(t, "the settings", r.read("kept"),
		"Read(/"+r.path("home/.claude/own)"), "Read(/"+r.path("home/notes)"), "Bash(/bin/rm:*)",
		"Edit(/"+dir+"/gen/**)", "Read(./.env)", "Read(//etc/x)",
	)
}

func TestLoginStaysOutOfArguments(t *testing.T) {
	r := newRig(t, dag.Hub, dag.Secure, "")
	r.write("home/.claude/settings.json", "\uFEFF"+`{
		"env": {"ANTHROPIC_AUTH_TOKEN": "hush-gateway-token", "API_TIMEOUT_MS": 5},
		"apiKeyHelper": "echo hush-helper"
	}`)
	r.write("repo/.claude/settings.json", `{
		"apiKeyHelper": "./from-repo",
		"env": {"FROM_REPO": "1"},
		"permissions": {"allow": ["Bash"]}
	}`)
	out := r.run(keepSettings + `echo "bad $ANTHROPIC_AUTH_TOKEN" >&2`)
	holds(t, "the flags", r.read("args"), "!hush")
	holds(t, "the environment", r.read("env"),
		"ANTHROPIC_AUTH_TOKEN=hush-gateway-token", "API_TIMEOUT_MS=5", "!FROM_REPO")
	holds(t, "the settings", r.read("kept"), "apiKeyHelper", "!from-repo", `!"Bash"`)
	holds(t, "the failure", out.Failure.Message+out.Failure.Excerpt, "bad [masked]", "!hush")
	if _, err := os.Stat(proc.Getenv(strings.Split(r.read("env"), "\n"), "SETTINGS")); err == nil {
		t.Error("the settings file outlived the call")
	}

	r = newRig(t, dag.Codex, dag.Secure, "security: agentCommands: []")
	r.write("home/.codex/config.toml", `
		model_provider = 'gate'
		notify = ['ring']
		[model_providers.gate]
		base_url = 'https://gate.example/v1'
		experimental_bearer_token = 'hush-token'
		http_headers = {X-Key = 'hush-header'}
	`)
	r.run(`cat "$CODEX_HOME/config.toml" "$CODEX_HOME/environments.toml" >"$RIG/kept"`)
	holds(t, "the flags", r.read("args"),
		"--ignore-rules", `model_provider="gate"`, "https://gate.example/v1", "!hush", "!ring")
	holds(t, "the environment", r.read("env"), "=hush-token", "=hush-header")
	holds(t, "its settings", r.read("kept"), "include_local = false", "!ring")
	if e := r.enforced(); e.CommandsEnforced || len(e.Gaps) != 1 {
		t.Errorf("got %+v", e)
	}
}

// Unconfined, Claude Code also takes a login from the settings that the repository shares.
func TestLoginInUnsafeMode(t *testing.T) {
	for file, c := range map[string]struct{ settings, login, call string }{
		"settings.json": {
			`{"env":{"ANTHROPIC_API_KEY":"k"}}`,
			"the key in ANTHROPIC_API_KEY, not a subscription",
			"ANTHROPIC_API_KEY=k",
		},
		"settings.local.json": {
			`{"apiKeyHelper":"echo k"}`,
			"the key from apiKeyHelper, not a subscription",
			`"apiKeyHelper":"echo k"`,
		},
	} {
		r := newRig(t, dag.Hub, dag.Unsafe, "")
		r.write("repo/.claude/"+file, c.settings)
		r.run(`for last; do :; done; cat "$last" >>"$RIG/env"`)
		holds(t, "the call", r.read("env"), c.call)
		if login, err := agent.Preflight(t.Context(), r.call.Route, r.call.Policy); login.String() != c.login {
			t.Errorf("%s: got %q, %v", file, login, err)
		}
	}
}

func TestPreflight(t *testing.T) {
	for _, c := range []struct {
		name, provider, config string
		files                  map[string]string
		key, want              string
	}{
		{name: "stored login", provider: dag.Hub, want: "the login that claude has stored"},
		{
			name:     "key over subscription",
			provider: dag.Hub,
			key:      "k",
			want:     "the key in ANTHROPIC_API_KEY, not a subscription",
		},
		{
			name:     "broken settings",
			provider: dag.Hub,
			files:    map[string]string{"home/.claude/settings.json": "{,"},
			want:     "refused: claude-code: cannot read",
		},
		{
			name:     "missing MCP file",
			provider: dag.Hub,
			config:   `security: mcp: {mode: "allowlist", allow: ["none.json"]}`,
			want:     "refused: claude-code: security.mcp.allow lists none.json",
		},
		{
			name:     "an old Codex",
			provider: dag.Codex,
			files:    map[string]string{"bin/codex": "#!/bin/sh\nexit 2"},
			want:     "refused: this version of codex-cli cannot pass its commands",
		},
		{name: "a CLI that shares its login", provider: dag.Vibe, want: "refused: mistral-vibe cannot keep its login"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, c.provider, dag.Secure, c.config)
			t.Setenv("PATH", r.path("bin"))
			t.Setenv("ANTHROPIC_API_KEY", c.key)
			r.write("bin/claude", "#!/bin/sh\nexit 1")
			for name, content := range c.files {
				r.write(name, content)
			}
			login, err := agent.Preflight(context.Background(), r.call.Route, r.call.Policy)
			got := login.String()
			if err != nil && fault.From(err).Kind == fault.Preflight {
				got = "refused: " + err.Error()
			}
			holds(t, "the result", got, c.want)
		})
	}
}

func TestDeclaredRefusesAccessItCannotLimit(t *testing.T) {
	r := newRig(t, plain, dag.Unsafe, "")
	r.install("echo Done.")
	r.call.Request.Access = providers.ReadOnly
	_, err := agent.Run(context.Background(), r.call)
	if err == nil || !strings.Contains(err.Error(), "no readOnly arguments") {
		t.Errorf("got %v", err)
	}
}
