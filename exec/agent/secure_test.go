package agent_test

import (
	"context"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/providers"
)

var gates = []dag.Command{{Env: []string{"CI=1"}, Argv: []string{"go", "test", "-run", "A(B)"}}}

func TestClaudeSecure(t *testing.T) {
	r := newRig(t, dag.Hub, dag.Secure, `security: agentCommands: ["gofmt"]`)
	t.Setenv("DEPLOY_TOKEN", "hush")
	r.write("home/.ssh/id", "")
	r.call.Request.Commands = gates
	r.run(subjects[0].success)
	args, settings, _ := strings.Cut(r.read("args"), "--settings ")
	holds(t, "the flags", args, "--restricted", "--strict-mcp-config", "--permission-mode dontAsk", "!--mcp-config", "!Web")
	for path, want := range map[string]string{
		"permissions.allow":                                        `["Edit(./**)","Bash(CI=1 go test -run 'A\\(B\\)':*)","Bash(gofmt:*)"]`,
		"sandbox.enabled":                                          "true",
		"sandbox.failIfUnavailable":                                "true",
		"sandbox.autoAllowBashIfSandboxed":                         "false",
		"sandbox.filesystem.denyWrite.0":                           r.path("repo/.git"),
		"sandbox.filesystem.denyRead.0":                            r.path("home/.ssh"),
		"sandbox.network.allowedDomains":                           "[]",
		`sandbox.credentials.envVars.#(name=="DEPLOY_TOKEN").mode`: "deny",
	} {
		if got := gjson.Get(settings, path).String(); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	if e := agent.Enforced(r.call.Route, r.call.Policy, gates); !e.CommandsEnforced || len(e.Commands) != 2 || !e.NetworkFiltered || len(e.Gaps) > 0 {
		t.Errorf("got %+v", e)
	}
}

func TestLoginStaysOutOfArguments(t *testing.T) {
	r := newRig(t, dag.Hub, dag.Secure, "")
	r.write("home/.claude/settings.json", "\uFEFF"+`{"env":{"ANTHROPIC_AUTH_TOKEN":"hush-gateway-token","API_TIMEOUT_MS":5},"apiKeyHelper":"echo hush-helper"}`)
	r.write("repo/.claude/settings.json", `{"apiKeyHelper":"./from-repo","env":{"FROM_REPO":"1"},"permissions":{"deny":["Read(./.env)"],"allow":["Bash"]}}`)
	out := r.run(`for last; do :; done; cp "$last" "$RIG/settings"; printf %s "$last" >"$RIG/path"; echo "bad $ANTHROPIC_AUTH_TOKEN" >&2`)
	holds(t, "the flags", r.read("args"), "!hush")
	holds(t, "the environment", r.read("env"), "ANTHROPIC_AUTH_TOKEN=hush-gateway-token", "API_TIMEOUT_MS=5", "!FROM_REPO")
	holds(t, "the settings", r.read("settings"), "echo hush-helper", "Read(./.env)", `"ANTHROPIC_AUTH_TOKEN"`, "!from-repo", `!"Bash"`)
	holds(t, "the failure", out.Failure.Message+out.Failure.Excerpt, "bad [masked]", "!hush")
	if _, err := os.Stat(r.read("path")); err == nil {
		t.Error("the settings file outlived the call")
	}

	r = newRig(t, dag.Codex, dag.Secure, "")
	r.shell("git init -q repo")
	r.write("home/.codex/config.toml", "model_provider = 'gate'\nnotify = ['ring']\n[model_providers.gate]\nbase_url = 'https://gate.example/v1'\n"+
		"experimental_bearer_token = 'hush-token'\nhttp_headers = {X-Key = 'hush-header'}\n")
	r.run(subjects[1].success)
	holds(t, "the flags", r.read("args"), "--ignore-user-config", "--ignore-rules", `model_provider="gate"`, "https://gate.example/v1", "!hush", "!ring", "!bypass")
	holds(t, "the environment", r.read("env"), "=hush-token", "=hush-header")
	if e := agent.Enforced(r.call.Route, r.call.Policy, gates); e.CommandsEnforced || len(e.Gaps) != 1 {
		t.Errorf("got %+v", e)
	}
}

func TestCodexGitRunsOnlyTheCheckoutsFilters(t *testing.T) {
	r := newRig(t, dag.Codex, dag.Secure, "")
	r.write("repo/.gitattributes", "*.txt filter=tidy\n")
	r.write("repo/a.txt", "one\n")
	r.write("repo/it's.sh", "#!/bin/sh\ntouch \"$RIG/trusted\"; cat\n")
	r.shell(`cd repo && git init -q && git add -A && git -c user.name=T -c user.email=t@example.com commit -qm Start &&
		rm -r ../tree && git worktree add -q --detach ../tree && git config filter.tidy.clean "\"./it's.sh\"" && git config core.fsmonitor ./watch.sh`)
	r.write("tree/a.txt", "two\n")
	for _, name := range []string{"it's.sh", "watch.sh"} {
		r.write("tree/"+name, "#!/bin/sh\ntouch \"$RIG/escaped\"\n")
	}
	r.run(`git status --short >"$RIG/status"; ls "$RIG" >"$RIG/files"`)
	holds(t, "the status", r.read("status"), "M a.txt")
	holds(t, "the files", r.read("files"), "trusted", "!escaped")
}

// Unconfined, Claude Code also takes a login from the settings that the repository shares.
func TestLoginInUnsafeMode(t *testing.T) {
	for file, c := range map[string]struct{ settings, login, call string }{
		"settings.json":       {`{"env":{"ANTHROPIC_API_KEY":"k"}}`, "the key in ANTHROPIC_API_KEY, not a subscription", "ANTHROPIC_API_KEY=k"},
		"settings.local.json": {`{"apiKeyHelper":"echo k"}`, "the key from apiKeyHelper, not a subscription", `"apiKeyHelper":"echo k"`},
	} {
		r := newRig(t, dag.Hub, dag.Unsafe, "")
		r.write("repo/.claude/"+file, c.settings)
		r.run(`for last; do :; done; cat "$last" >>"$RIG/env"`)
		holds(t, "the call", r.read("env"), c.call)
		if login, err := agent.Preflight(t.Context(), r.call.Route, r.call.Policy); login != c.login {
			t.Errorf("%s: got %q, %v", file, login, err)
		}
	}
}

func TestPreflight(t *testing.T) {
	for _, c := range []struct {
		name, provider, config string
		files                  map[string]string
		key, want              string
		linux                  bool
	}{
		{name: "stored login", provider: dag.Hub, want: "the login that claude has stored"},
		{name: "key over subscription", provider: dag.Hub, key: "k", want: "the key in ANTHROPIC_API_KEY, not a subscription"},
		{name: "broken settings", provider: dag.Hub, files: map[string]string{"home/.claude/settings.json": "{,"}, want: "refused: claude-code: cannot read"},
		{name: "missing MCP file", provider: dag.Hub, config: `security: mcp: {mode: "allowlist", allow: ["none.json"]}`, want: "refused: claude-code: security.mcp.allow lists none.json"},
		{name: "no user namespaces", provider: dag.Hub, files: map[string]string{"bin/bwrap": "#!/bin/sh\nexit 1"}, want: "refused: the sandbox of claude-code cannot start", linux: true},
		{name: "no socat", provider: dag.Hub, files: map[string]string{"bin/socat": ""}, want: "refused: the sandbox of claude-code needs socat", linux: true},
		{name: "no Codex sandbox", provider: dag.Codex, files: map[string]string{"bin/codex": "#!/bin/sh\nexit 1"}, want: "refused: the sandbox of codex-cli cannot start"},
		{name: "no jail", provider: dag.Vibe, want: "refused: mistral-vibe cannot jail"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.linux && runtime.GOOS != "linux" {
				t.Skip("only Linux needs bubblewrap and socat")
			}
			r := newRig(t, c.provider, dag.Secure, c.config)
			t.Setenv("PATH", r.path("bin"))
			t.Setenv("ANTHROPIC_API_KEY", c.key)
			r.write("bin/claude", "#!/bin/sh\nexit 1")
			r.write("bin/bwrap", "#!/bin/sh\n")
			r.write("bin/socat", "#!/bin/sh\n")
			for name, content := range c.files {
				if r.write(name, content); content == "" {
					_ = os.Remove(r.path(name))
				}
			}
			got, err := agent.Preflight(context.Background(), r.call.Route, r.call.Policy)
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
	if _, err := agent.Run(context.Background(), r.call); err == nil || !strings.Contains(err.Error(), "no readOnly arguments") {
		t.Errorf("got %v", err)
	}
}
