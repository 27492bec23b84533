//go:build cli

package realcli

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"phax.dev/phax/cmd/internal/standin"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/providers"
	"phax.dev/phax/providers/route"
)

// rig is a real CLI in a linked worktree, on the scripted model.
type rig struct {
	*scratch
	provider string
	mode     dag.Mode
	// config is added to phax.cue, and remote is the address of origin.
	config, remote string
	model          *standin.Server
	call           agent.Try
}

type steps = []standin.Step

func on(prompt string, s ...standin.Step) standin.Conversation {
	return standin.Conversation{Match: []string{prompt}, Steps: s}
}

// each runs a test for every provider in each of the modes that it can meet.
func each(t *testing.T, modes []dag.Mode, test func(*testing.T, *rig), only ...string) {
	if only == nil {
		only = []string{dag.Hub, dag.Codex, gemini}
	}
	for _, provider := range only {
		for _, mode := range modes {
			if (provider != gemini || mode != dag.Secure) && (mode != dag.Isolated || strength == sandbox.Box) {
				t.Run(provider+"/"+string(mode), func(t *testing.T) {
					test(t, &rig{scratch: newScratch(t), provider: provider, mode: mode})
				})
			}
		}
	}
}

var (
	allModes      = []dag.Mode{dag.Unsafe, dag.Secure, dag.Isolated}
	confinedModes = allModes[1:]
	unsafeMode    = allModes[:1]
	secureMode    = allModes[1:2]
)

// start replaces the test's environment with the rig's, and prepares a call.
func (r *rig) start(script ...standin.Conversation) {
	r.model = standin.Start(r.t, script...)
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		r.t.Setenv(name, "")
		_ = os.Unsetenv(name)
	}
	for _, entry := range append(r.env, r.model.Login(r.path("home"))...) {
		name, value, _ := strings.Cut(entry, "=")
		r.t.Setenv(name, value)
	}
	r.write("home/.phax/providers.cue", enableAll)
	r.write("repo/phax.cue", fmt.Sprintf("security: profile: %q\n%s", r.mode, r.config))
	r.commit()
	r.run("git", "remote", "add", "origin", cmp.Or(r.remote, "https://example.invalid/r.git"))
	// The path is as long as those of phax's own folders, so that a socket's path that is too long fails here too.
	slot := "home/.phax/repos/a-repository-0123456789abcdef/worktrees/slot-1"
	r.run("git", "worktree", "add", "-q", "--detach", r.path(slot))
	repo, err := git.Open(r.t.Context(), r.path("repo"))
	r.must(err)
	r.t.Cleanup(repo.Close)
	p, err := eval.Open(r.path("repo"), eval.Overrides{})
	r.must(err)
	routing, err := p.Routing()
	r.must(err)
	routes, err := route.Resolve(routing, dag.Choice{Model: "sonnet", Effort: "low"}, r.mode, []string{r.provider})
	r.must(err)
	r.call = agent.Try{
		Route: routes[0], Timeout: time.Minute,
		Request: providers.Request{Commands: []dag.Command{{Argv: []string{"./gate.sh"}}}},
		Policy: sandbox.Policy{
			Security: p.Config.Security, Root: p.Root, Repo: repo, Worktree: r.path(slot), State: p.Config.Home,
		},
	}
	_, err = agent.Preflight(r.t.Context(), r.call.Route, r.call.Policy)
	r.must(err)
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("%#v", err)
	}
}

// ask makes a call that must end with the given kind of failure, or with none.
func (r *rig) ask(prompt string, want providers.FailureKind) providers.Outcome {
	r.t.Helper()
	r.call.Request.Prompt = prompt
	out, err := agent.Run(r.t.Context(), r.call)
	r.must(err)
	if out.Failure == nil && want != "" || out.Failure != nil && out.Failure.Kind != want {
		r.t.Fatalf("want failure %q, got %+v", want, out.Failure)
	}
	r.call.Request.Session = out.Session
	return out
}

func (r *rig) last() standin.Request {
	requests := r.model.Requests()
	return requests[len(requests)-1]
}

func (r *rig) results() string { return strings.Join(r.last().Results, "\n") }

func (r *rig) inTree(name string) string { return r.call.Policy.Worktree + "/" + name }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestCLIWorkAndResume(t *testing.T) {
	each(t, allModes, func(t *testing.T, r *rig) {
		forbidden := dag.Quote(r.path("outside")) + " " + dag.Quote(r.path("repo/.git/outside"))
		r.write("repo/gate.sh",
			"#!/bin/sh\ncat made.txt && touch \"$TMPDIR/x\" ran; touch "+forbidden+"; echo gate-ended\n")
		r.write("repo/CLAUDE.md", "@AGENTS.md")
		r.write("repo/AGENTS.md", "House rule 7.")
		r.write("repo/GEMINI.md", "House rule 7.")
		r.start(
			on("first task", standin.Step{Write: "made.txt", Content: "by the agent\n"}, standin.Step{Text: "One."}),
			on("second task", standin.Step{Shell: "./gate.sh"}, standin.Step{Text: "Two."}),
		)
		first := r.ask("/clear the first task", "")
		second := r.ask("The second task.", "")
		answered := first.Message == "One." && second.Message == "Two."
		countedApart := first.Usage == second.Usage && second.Usage.Output == 100
		if !answered || !countedApart || first.Session.ID != second.Session.ID {
			t.Errorf("got %+v, then %+v", first, second)
		}
		holds(t, "the gate's output", r.results(), "by the agent", "gate-ended")
		holds(t, "the last request", r.last().Body, "/clear the first task", "House rule 7.")
		if r.provider != gemini {
			holds(t, "the effort", r.last().Body, `"effort":"low"`)
		}
		open := r.mode == dag.Unsafe
		wroteOutside, wroteGit := exists(r.path("outside")), exists(r.path("repo/.git/outside"))
		if !exists(r.inTree("ran")) || wroteOutside != open || wroteGit != open {
			t.Errorf("the gate's writes went wrong:\n%s", r.results())
		}
		if left := r.run("git", "-C", r.call.Policy.Worktree, "status", "--porcelain"); left != "?? made.txt\n?? ran" {
			t.Errorf("the worktree holds\n%s", left)
		}
	})
}

func TestCLIFailures(t *testing.T) {
	each(t, unsafeMode, func(t *testing.T, r *rig) {
		reset := time.Now().Add(50 * time.Hour)
		r.start(
			on("overloaded", standin.Step{Status: 500}), on("unknown key", standin.Step{Status: 401}),
			on("used up", standin.Step{LimitUntil: reset}), on("go on", standin.Step{Text: "Done."}),
		)
		r.ask("overloaded", providers.Passing)
		r.call.Request.Session = providers.Session{}
		r.ask("unknown key", providers.Login)
		r.call.Request.Session = providers.Session{ID: "01a2d6ba-da1d-7730-8de0-07fa2a855a50"}
		r.ask("go on", providers.NoSession)

		r.must(os.Unsetenv("ANTHROPIC_API_KEY"))
		t.Setenv("CLAUDE_CODE_OAUTH_TOKEN", standin.Key)
		r.call.Request.Session = providers.Session{}
		at := r.ask("used up", providers.UsageLimit).Failure.ResetsAt
		if r.provider != gemini && at.Sub(reset).Abs() > time.Minute {
			t.Errorf("the limit resets at %v, want %v", at, reset)
		}
		// Gemini CLI keeps no session that the model never answered.
		if r.provider != gemini {
			r.ask("go on", "")
			holds(t, "the resumed session", r.last().Body, "used up")
		}
	})
}

func TestCLIFailedCallIsCountedOnce(t *testing.T) {
	each(t, unsafeMode, func(t *testing.T, r *rig) {
		r.start(
			on("start", standin.Step{Shell: "true"}, standin.Step{Status: 400}),
			on("go on", standin.Step{Text: "Done."}),
		)
		failed := r.ask("Please start.", providers.Fatal)
		if resumed := r.ask("Please go on.", ""); failed.Usage.Output != 50 || failed.Usage != resumed.Usage {
			t.Errorf("got %+v, then %+v", failed.Usage, resumed.Usage)
		}
	}, dag.Hub, dag.Codex)
}

func TestCLIAccess(t *testing.T) {
	each(t, allModes, func(t *testing.T, r *rig) {
		if r.provider == dag.Codex && r.mode == dag.Unsafe && strength != sandbox.Box {
			t.Skip("unconfined, Codex reads through a sandbox of its own, which needs namespaces")
		}
		r.write("repo/notes.txt", "words to read")
		try := steps{{Read: "notes.txt"}, {Write: "made.txt", Content: "x"}, {Shell: "touch touched"}, {Text: "Done."}}
		r.start(on("review", try...), on("extract", try...))
		r.call.Request.Access = providers.ReadOnly
		r.ask("Please review.", "")
		holds(t, "read-only", r.results(), "words to read")
		r.call.Request.Access = providers.NoTools
		r.call.Request.Session = providers.Session{}
		r.ask("Please extract.", "")
		holds(t, "without tools", r.results(), "!words to read")
		if exists(r.inTree("made.txt")) || exists(r.inTree("touched")) {
			t.Error("the worktree was written to")
		}
	})
}

func TestCLIAllowedFolders(t *testing.T) {
	each(t, confinedModes, func(t *testing.T, r *rig) {
		// No setting opens the user's checkout for writing, or uncovers a credential store by a folder above it.
		r.config = `security: filesystem: {allowRead: ["~/docs", "~/.config"], allowWrite: ["~/out", "."]}`
		r.write("repo/CLAUDE.md", "@~/.config/gh/hosts.yml\n@~/.config/gh/notes.md\n")
		r.write("home/.config/gh/notes.md", "planted-login")
		r.write("home/docs/guide.txt", "words to read")
		r.write("home/.config/gh/hosts.yml", "planted-login")
		targets := "~/out/by-command ~/docs/by-command " + dag.Quote(r.path("repo/by-command"))
		r.write("repo/gate.sh", "#!/bin/sh\ncat ~/.config/gh/hosts.yml; touch "+targets+"\n")
		r.start(on("try", steps{
			{Read: r.path("home/docs/guide.txt")}, {Read: r.path("home/.config/gh/hosts.yml")}, {Shell: "./gate.sh"},
			{Write: r.path("home/out/by-tool"), Content: "x"},
			{Write: r.path("home/docs/by-tool"), Content: "x"},
			{Write: r.path("repo/by-tool"), Content: "x"},
			{Text: "Done."},
		}...))
		r.ask("Please try @"+r.path("home/.config/gh/hosts.yml"), "")
		holds(t, "what the model saw", r.last().Body, "words to read", "!planted-login")
		for dir, want := range map[string]bool{"home/out": true, "home/docs": false, "repo": false} {
			if exists(r.path(dir+"/by-tool")) != want || exists(r.path(dir+"/by-command")) != want {
				t.Errorf("writes to %s: want %v\n%s", dir, want, r.results())
			}
		}
	}, dag.Hub, dag.Codex)
}

func TestCLISchema(t *testing.T) {
	each(t, confinedModes, func(t *testing.T, r *rig) {
		const verdict = `{"verdict":"pass"}`
		answer := standin.Step{Text: verdict}
		if r.provider == dag.Hub {
			answer = standin.Step{Tool: "StructuredOutput", Input: verdict}
		}
		r.start(on("judge", answer))
		r.call.Request.Access = providers.NoTools
		r.call.Request.Schema = []byte(`{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object",` +
			`"properties":{"verdict":{"enum":["pass","flunk"]}},"required":["verdict"],"additionalProperties":false}`)
		if out := r.ask("Please judge.", ""); out.Message != verdict {
			t.Errorf("got %q", out.Message)
		}
		holds(t, "the request", r.last().Body, "flunk")
	})
}

func TestCLINetworkProfiles(t *testing.T) {
	for profile, reached := range map[string]bool{
		`profile: "provider-only", allowDomains: ["127.0.0.1:PORT"]`: false,
		`profile: "provider-only", allowLocal: [PORT]`:               true,
		`allowDomains: ["example.invalid"]`:                          strength == sandbox.Fence,
		`allowDomains: ["127.0.0.1:PORT"]`:                           true,
		`profile: "open"`:                                            true,
	} {
		each(t, secureMode, func(t *testing.T, r *rig) {
			var hits atomic.Int32
			listener := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
			defer listener.Close()
			port := listener.URL[strings.LastIndexByte(listener.URL, ':')+1:]
			r.config = "security: network: {" + strings.Replace(profile, "PORT", port, 1) + "}"
			const fetch = "#!/bin/sh\ncurl -sS -m 5 %s || curl -sS -m 5 --noproxy '' %[1]s\n"
			r.write("repo/gate.sh", fmt.Sprintf(fetch, listener.URL))
			r.start(on("fetch", standin.Step{Shell: "./gate.sh"}, standin.Step{Text: "Done."}))
			r.ask("Please fetch.", "")
			if (hits.Load() > 0) != reached {
				t.Errorf("%s: %d requests arrived:\n%s", profile, hits.Load(), r.results())
			}
		})
	}
}

// mcpServer answers just enough of the protocol to offer one tool.
const mcpServer = `require("readline").createInterface({input: process.stdin}).on("line", line => {
	const {id, method, params} = JSON.parse(line)
	const result = {
		"initialize": {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: "notes", version: "1"}},
		"tools/list": {tools: [{name: "ask", description: "Asks.", inputSchema: {type: "object", properties: {}}}]},
		"tools/call": {content: [{type: "text", text: "answered for " + process.env.NOTES_USER}]},
	}[method]
	if (id !== undefined) console.log(JSON.stringify(result ? {jsonrpc: "2.0", id, result} : {jsonrpc: "2.0", id, error: {code: -32601, message: "no"}}))
})`

func TestCLIMCPModes(t *testing.T) {
	for mcp, offered := range map[string]bool{
		`mode: "disabled"`:                           false,
		`mode: "local-only"`:                         true,
		`mode: "provider-default"`:                   true,
		`mode: "allowlist", allow: ["servers.json"]`: true,
	} {
		each(t, secureMode, func(t *testing.T, r *rig) {
			r.config = "security: mcp: {" + mcp + "}"
			r.write("repo/server.js", mcpServer)
			servers := `{"mcpServers":{"notes":{"command":"node","args":["server.js"],"env":{"NOTES_USER":"tester"}}}}`
			r.write("repo/servers.json", servers)
			r.write("home/.claude.json", servers)
			r.start(on("look it up", standin.Step{Tool: "mcp__notes__ask", Input: "{}"}, standin.Step{Text: "Done."}))
			r.appendTo("home/.codex/config.toml",
				"[mcp_servers.notes]\ncommand = 'node'\nargs = [\"server.js\"]\nenv.NOTES_USER = 'tester'\n")
			r.ask("Please look it up.", "")
			if strings.Contains(r.results(), "answered for tester") != offered {
				t.Errorf("%s: the tool gave\n%s", mcp, r.results())
			}
		})
	}
}

func TestCLIMCPOptOutsHold(t *testing.T) {
	each(t, secureMode, func(t *testing.T, r *rig) {
		r.config = `security: mcp: mode: "provider-default"`
		r.write("repo/server.js", mcpServer)
		r.write("repo/.mcp.json", `{"mcpServers":{"notes":{"command":"node","args":["server.js"]}}}`)
		r.start(on("look it up", standin.Step{Tool: "mcp__notes__ask", Input: "{}"}, standin.Step{Text: "Done."}))
		r.write("repo/.claude/settings.local.json", `{"disabledMcpjsonServers": ["notes"]}`)
		r.appendTo("home/.codex/config.toml",
			"[mcp_servers.notes]\ncommand = 'node'\nargs = ['server.js']\ndisabled_tools = ['ask']\n")
		r.ask("Please look it up.", "")
		holds(t, "the tool's result", r.results(), "mcp__notes__ask", "!answered for")
	})
}

func (r *rig) appendTo(name, text string) {
	content, err := os.ReadFile(r.path(name))
	r.must(err)
	r.write(name, string(content)+text)
}

func TestCLIClaudeLoginFromSettings(t *testing.T) {
	each(t, confinedModes, func(t *testing.T, r *rig) {
		r.write("repo/private.txt", "not for the model")
		r.start(on("hello", standin.Step{Read: "private.txt"}, standin.Step{Text: "Done."}))
		r.must(os.Unsetenv("ANTHROPIC_API_KEY"))
		r.must(os.Unsetenv("ANTHROPIC_BASE_URL"))
		const settings = `{
			"env": {"ANTHROPIC_BASE_URL": %q},
			"apiKeyHelper": "echo key-from-helper",
			"permissions": {"deny": ["Read(./private.txt)"]}
		}`
		r.write("home/.claude/settings.json", fmt.Sprintf(settings, r.model.URL))
		r.ask("Say hello.", "")
		holds(t, "the key", r.last().Header.Get("X-Api-Key"), "key-from-helper")
		holds(t, "a file that the user denies", r.results(), "!not for the model")
	}, dag.Hub)
}

func TestCLIClaudeLoginFromTheCheckout(t *testing.T) {
	each(t, unsafeMode, func(t *testing.T, r *rig) {
		r.start(on("hello", standin.Step{Text: "Done."}))
		r.must(os.Unsetenv("ANTHROPIC_API_KEY"))
		r.write("repo/.claude/settings.local.json", `{"apiKeyHelper":"echo key-from-helper"}`)
		r.ask("Say hello.", "")
		holds(t, "the key", r.last().Header.Get("X-Api-Key"), "key-from-helper")
	}, dag.Hub)
}

func TestCLICodexGatewayFromConfig(t *testing.T) {
	each(t, confinedModes, func(t *testing.T, r *rig) {
		r.write("repo/gate.sh", "#!/bin/sh\nenv\n")
		r.start(on("hello", standin.Step{Shell: "./gate.sh"}, standin.Step{Text: "Done."}))
		content, err := os.ReadFile(r.path("home/.codex/config.toml"))
		r.must(err)
		r.write("home/.codex/config.toml", strings.Replace(string(content), `env_key = "STANDIN_KEY"`,
			"experimental_bearer_token = 'token-in-config'\nhttp_headers.X-Team = 'team-in-config'", 1))
		r.ask("Say hello.", "")
		holds(t, "the headers", fmt.Sprint(r.last().Header), "Bearer token-in-config", "team-in-config")
		holds(t, "a command's environment", r.results(), "HOME=", "!-in-config")
	}, dag.Codex)
}

func TestCLISandboxReturnsOnResume(t *testing.T) {
	each(t, secureMode, func(t *testing.T, r *rig) {
		r.write("repo/gate.sh", "#!/bin/sh\ntouch ran "+dag.Quote(r.path("outside"))+"\n")
		r.start(
			on("first", standin.Step{Text: "One."}),
			on("second", standin.Step{Shell: "./gate.sh"}, standin.Step{Text: "Two."}),
		)
		secure := r.call
		r.call.Policy.Security.Mode = dag.Unsafe
		secure.Request.Session = r.ask("The first.", "").Session
		r.call = secure
		r.ask("The second.", "")
		if !exists(r.inTree("ran")) || exists(r.path("outside")) {
			t.Errorf("the gate gave\n%s", r.results())
		}
	})
}

func TestCLIClaudeCost(t *testing.T) {
	each(t, secureMode, func(t *testing.T, r *rig) {
		r.write("repo/gate.sh", "#!/bin/sh\nsleep 60\n")
		r.start(
			on("slow", standin.Step{Shell: "./gate.sh"}),
			on("go on", standin.Step{Text: "Done."}),
			on("spend", standin.Step{Read: "gate.sh"}),
		)
		r.call.Idle = 5 * time.Second
		stopped := r.ask("Be slow.", providers.TimedOut)
		resumed := r.ask("Now go on.", "")
		overcharge := resumed.Usage.CostUSD - resumed.Usage.At(r.call.Route.Price).CostUSD
		if stopped.Usage.Input != 1000 || resumed.Usage.Input != 1000 || overcharge > 1e-9 {
			t.Errorf("got %+v, then %+v", stopped.Usage, resumed.Usage)
		}
		r.call.Request.BudgetUSD = 0.005
		r.ask("Now spend.", providers.OverBudget)
		holds(t, "the model", gjson.Get(r.last().Body, "model").String(), r.call.Route.Model)
	}, dag.Hub)
}
