package agent_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
)

func TestRecordings(t *testing.T) {
	today := time.Now()
	for _, c := range []struct {
		name    string
		exit    int
		kind    providers.FailureKind
		message string
		resets  time.Time
		// counted makes the call a resumed one.
		counted, usage providers.Usage
	}{
		{
			name:    "claude-success-tools",
			message: "Done.",
			usage:   providers.Usage{Input: 4000, Output: 200, CacheRead: 1200, CacheWrite: 800, CostUSD: 0.01212},
		},
		{
			name:    "claude-resume",
			message: "Resumed.",
			counted: providers.Usage{Input: 4000, CostUSD: 0.01212},
			usage:   providers.Usage{Input: 1000, Output: 50, CacheRead: 300, CacheWrite: 200, CostUSD: 0.00303},
		},
		{
			name:    "claude-two-results",
			message: "Second.",
			usage:   providers.Usage{Input: 3000, Output: 150, CacheRead: 900, CacheWrite: 600, CostUSD: 0.00909},
		},
		{name: "claude-success-subscription", message: "Done."},
		{name: "claude-permission-denied", message: "I was not allowed to."},
		{name: "claude-structured-output", message: `{"verdict":"pass"}`},
		{name: "claude-auth-401", exit: 1, kind: providers.Login},
		{name: "claude-auth-401", kind: providers.Login},
		{name: "claude-rate-limit-429", exit: 1, kind: providers.Passing},
		{name: "claude-overloaded-529", exit: 1, kind: providers.Passing},
		{name: "claude-usage-limit-429", exit: 1, kind: providers.UsageLimit, resets: time.Unix(1798906087, 0)},
		{name: "claude-context-overflow", exit: 1, kind: providers.Fatal},
		{name: "claude-context-overflow", exit: 1, kind: providers.NoSession, counted: providers.Usage{Input: 1}},
		{
			name:  "claude-max-turns",
			exit:  1,
			kind:  providers.Fatal,
			usage: providers.Usage{Input: 1000, Output: 50, CacheRead: 300, CacheWrite: 200, CostUSD: 0.00303},
		},
		{name: "claude-sigint", kind: providers.Fatal},
		{
			name:    "codex-success-tools",
			message: "Done.",
			usage:   providers.Usage{Input: 1800, Output: 150, CacheRead: 1200},
		},
		{
			name:    "codex-resume",
			message: "Resumed.",
			counted: providers.Usage{Input: 1800, Output: 150, CacheRead: 1200},
			usage:   providers.Usage{Input: 600, Output: 50, CacheRead: 400},
		},
		{name: "codex-retry-then-success", message: "Done."},
		{name: "codex-sandbox-denial", message: "Blocked."},
		{name: "codex-401", exit: 1, kind: providers.Login},
		{name: "codex-500", exit: 1, kind: providers.Passing},
		{name: "codex-sigterm", exit: 1, kind: providers.Fatal},
		{
			name:   "codex-usage-limit",
			exit:   1,
			kind:   providers.UsageLimit,
			resets: time.Date(today.Year(), today.Month(), today.Day(), 16, 9, 0, 0, time.Local),
		},
		{
			name:   "codex-usage-limit-dated",
			exit:   1,
			kind:   providers.UsageLimit,
			resets: time.Date(2027, 1, 5, 16, 9, 0, 0, time.Local),
		},
		{
			name:    "gemini-success-tools",
			message: "Done.",
			usage:   providers.Usage{Input: 2400, Output: 200, CacheRead: 1600},
		},
		{
			name:    "gemini-resume",
			message: "Done.",
			counted: providers.Usage{Input: 1},
			usage:   providers.Usage{Input: 600, Output: 50, CacheRead: 400},
		},
		{name: "gemini-sandbox-denial", message: "Blocked."},
		{name: "gemini-401", exit: 145, kind: providers.Login},
		{name: "gemini-usage-limit", exit: 173, kind: providers.UsageLimit},
		{name: "gemini-sigterm", exit: 143, kind: providers.Fatal},
	} {
		t.Run(c.name, func(t *testing.T) {
			cli, _, _ := strings.Cut(c.name, "-")
			provider := map[string]string{"claude": dag.Hub, "codex": dag.Codex, "gemini": gemini}[cli]
			r := newRig(t, provider, dag.Unsafe, "")
			if c.counted != (providers.Usage{}) {
				r.call.Request.Session = providers.Session{ID: subjects[1].session, Counted: c.counted}
			}
			out := r.run(fmt.Sprint(replay(c.name), "; exit ", c.exit))
			switch {
			case kindOf(out) != c.kind || out.Session.ID == "":
				t.Errorf("got %+v, %+v", out, out.Failure)
			case out.Failure == nil && out.Message != c.message:
				t.Errorf("the message is %q, want %q", out.Message, c.message)
			case out.Failure != nil && !out.Failure.ResetsAt.Equal(c.resets):
				t.Errorf("the limit resets at %v, want %v", out.Failure.ResetsAt, c.resets)
			}
			if c.usage != (providers.Usage{}) && !sameUsage(out.Usage, c.usage) {
				t.Errorf("usage is %+v, want %+v", out.Usage, c.usage)
			}
		})
	}
}

func sameUsage(a, b providers.Usage) bool {
	near := math.Abs(a.CostUSD-b.CostUSD) < 1e-9
	a.CostUSD = b.CostUSD
	return near && a == b
}

func TestClaudeResults(t *testing.T) {
	counted := providers.Usage{Input: 100, Output: 10, CostUSD: 0.25}
	own := `"usage":{"input_tokens":100,"output_tokens":10}`
	for _, c := range []struct {
		name, fields string
		kind         providers.FailureKind
		usage        providers.Usage
	}{
		{"a total that adds up", `"result":"x","total_cost_usd":0.5,` + own, "", counted},
		{"a total for each process", `"result":"x","total_cost_usd":0.25,` + own, "", counted},
		{
			"totals by model",
			`"result":"x","modelUsage":{"m":{"inputTokens":200,"outputTokens":20,"costUSD":0.5}},` + own,
			"",
			counted,
		},
		{
			"a failed call that used nothing",
			`"is_error":true,"api_error_status":503,"total_cost_usd":0.25,"usage":{"output_tokens":0}`,
			providers.Passing,
			providers.Usage{},
		},
		{
			"a guessed price",
			`"result":"x","model_usage_since_last_result":` +
				`{"m":{"inputTokens":1000000,"costUSD":9,"costBasis":"unknown"}}`,
			"",
			providers.Usage{Input: 1e6, CostUSD: 2},
		},
		{"no last message", `"result":""`, providers.Fatal, providers.Usage{}},
		{"budget", `"subtype":"error_max_budget_usd","is_error":true`, providers.OverBudget, providers.Usage{}},
		{
			"unknown session",
			`"subtype":"error_during_execution","is_error":true,` +
				`"errors":["No conversation found with session ID: s"]`,
			providers.NoSession,
			providers.Usage{},
		},
	} {
		r := newRig(t, dag.Hub, dag.Unsafe, "")
		r.call.Request.Session = providers.Session{ID: "s", Counted: counted}
		out := r.run(`echo '{"type":"result",` + c.fields + `}'`)
		if kindOf(out) != c.kind || !sameUsage(out.Usage, c.usage) {
			t.Errorf("%s: got %+v, %+v", c.name, out, out.Failure)
		}
	}
}

func TestKilledClaudeStillCosts(t *testing.T) {
	r := newRig(t, dag.Hub, dag.Unsafe, "")
	var announced float64
	r.call.OnUpdate = func(u providers.Update) { announced = max(announced, u.CostUSD) }
	out := r.run(replay("claude-success-tools") + " | head -n 4; exit 137")
	isCounted := out.Usage.Input == 1000 && out.Usage.CostUSD != 0
	if kindOf(out) != providers.Fatal || !isCounted || announced != out.Usage.CostUSD {
		t.Errorf("got %+v after announcing %v", out, announced)
	}
}

func TestVibe(t *testing.T) {
	meta := `d="$HOME/.vibe/logs/session/session_$1"; mkdir -p "$d"; ` +
		`echo "{\"session_id\":\"$1\",\"environment\":{\"working_directory\":\"$2\"},` +
		`\"stats\":{\"session_prompt_tokens\":900,\"session_completion_tokens\":40,\"session_cost\":0.5}}" ` +
		`>"$d/meta.json"`
	r := newRig(t, dag.Vibe, dag.Unsafe, "")
	r.call.Request.Session = providers.Session{ID: "old", Counted: providers.Usage{Input: 100}}
	out := r.run("meta() { " + meta + "; }; meta new $PWD; meta other /elsewhere; " + replay("vibe-messages"))
	if out.Session.ID != "new" || out.Usage != (providers.Usage{Input: 900, Output: 40, CostUSD: 0.5}) {
		t.Errorf("got %+v", out)
	}
	const models = `VIBE_MODELS=[{"name":"mistral-vibe-cli-latest","provider":"mistral",` +
		`"alias":"phax-mistral-medium-3.5-high","thinking":"high"`
	holds(t, "an alias that is not installed", r.read("env"), models)
	r.write("home/.vibe/config.toml", "[[models]]\nalias = 'phax-mistral-medium-3.5-high'\n")
	onlyTheHistory := replay("vibe-messages") + " | head -n 4"
	noWordAfterATool := replay("vibe-messages") + " | head -n 5"
	for script, want := range map[string]providers.FailureKind{
		onlyTheHistory:                         providers.Fatal,
		noWordAfterATool:                       providers.Fatal,
		replay("vibe-entries") + "; echo Bye!": providers.Fatal,
		"echo 'Error: API error from mistral: Invalid API key.' >&2; exit 1":         providers.Login,
		"echo 'Rate limits exceeded. Please wait a moment before trying' >&2; false": providers.Passing,
		"echo \"Session 'old' not found\"; exit 1":                                   providers.NoSession,
	} {
		if out := r.run(script); kindOf(out) != want {
			t.Errorf("%s: got %+v", script, out)
		}
	}
	holds(t, "an installed alias", r.read("env"), "!VIBE_MODELS")
}

func TestFailedCodexTurnIsCountedFromItsSessionFile(t *testing.T) {
	r := newRig(t, dag.Codex, dag.Unsafe, "")
	const total = `{"total_token_usage":{"input_tokens":1000,"cached_input_tokens":400,"output_tokens":50}}`
	r.write("home/.codex/sessions/2027/01/02/rollout-2027-01-02T14-08-00-01a2d6bb-00dd-7081-8149-30d74a9186c7.jsonl",
		`{"type":"event_msg","payload":{"type":"token_count","info":`+total+"}}\n")
	for _, want := range []providers.Usage{{Input: 600, Output: 50, CacheRead: 400}, {}} {
		out := r.run(replay("codex-usage-limit") + "; exit 1")
		r.call.Request.Session = out.Session
		if kindOf(out) != providers.UsageLimit || out.Usage != want {
			t.Errorf("got %+v, want %+v", out, want)
		}
	}
}

func TestUsageIsNeverNegative(t *testing.T) {
	r := newRig(t, gemini, dag.Unsafe, "")
	out := r.run(replay("gemini-success-tools") + ` | sed 's/"input":2400/"input":-2400/g'`)
	if out.Failure != nil || out.Usage.Input != 0 || out.Usage.CacheRead != 1600 {
		t.Errorf("got %+v", out)
	}
}
