package agent_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/agent/agenttest"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/providers"
)

// callerOf returns a caller with a provider for each script, in that order.
func callerOf(t *testing.T, scripts ...string) (*agent.Caller, []agenttest.Agent) {
	t.Helper()
	dir := t.TempDir()
	caller := &agent.Caller{
		Policy: sandbox.Policy{Security: dag.Security{Mode: dag.Unsafe}, Root: dir, Worktree: dir, State: t.TempDir()},
		Limits: dag.Agent{Retries: 2, Backoff: dag.Duration(time.Millisecond)},
	}
	var agents []agenttest.Agent
	for i, script := range scripts {
		scripted := agenttest.New(t, script)
		rules := &scripted.CLI.Declared.Failures
		*rules = append(*rules, dag.FailureRule{Contains: "overloaded", Kind: string(providers.Passing)})
		agents = append(agents, scripted)
		caller.Routes = append(caller.Routes, providers.Route{Provider: string(rune('a' + i)), CLI: scripted.CLI})
	}
	return caller, agents
}

func wantStop(t *testing.T, err error, kind fault.Kind, message string) {
	t.Helper()
	stop, ok := errors.AsType[*fault.Error](err)
	if !ok || stop.Kind != kind || !strings.Contains(stop.Message, message) {
		t.Fatalf("got %#v, want exit %d with %q", err, kind, message)
	}
}

func TestCallerCountsTheTriesThatFailed(t *testing.T) {
	const overloaded = `progress 0.5; echo overloaded >&2; exit 1`
	caller, _ := callerOf(t, `test -e "$dir/tried" || { touch "$dir/tried"; `+overloaded+`; }; reply done`)
	outcome, err := caller.Ask(t.Context(), agent.Question{})
	if err != nil || outcome.Message != "done" {
		t.Fatalf("got %+v, %v", outcome, err)
	}
	if want := 0.5 + agenttest.CostUSD; outcome.Usage.CostUSD != want || caller.Used.CostUSD != want {
		t.Errorf("the call cost %v and the caller counts %v, want %v", outcome.Usage.CostUSD, caller.Used.CostUSD, want)
	}

	caller, _ = callerOf(t, overloaded)
	_, err = caller.Ask(t.Context(), agent.Question{})
	wantStop(t, err, fault.Agent, "a failed")
	if want := 3 * 0.5; caller.Used.CostUSD != want {
		t.Errorf("a try and two retries cost %v, want %v", caller.Used.CostUSD, want)
	}
}

func TestCallerFailsOverWithARecap(t *testing.T) {
	caller, agents := callerOf(t, "limited", "", `printf %s "$prompt" >"$dir/heard"`)
	caller.Routes[1].CLI.Executable = "no-such-program"
	var routes []string
	caller.OnRoute = func(route providers.Route, _ providers.Account) { routes = append(routes, route.Provider) }
	question := agent.Question{Recap: "So far. ", Prompt: "Go on.", Session: providers.Session{ID: "of-a"}}
	if _, err := caller.Ask(t.Context(), question); err != nil {
		t.Fatal(err)
	}
	heard, _ := os.ReadFile(filepath.Join(agents[2].Dir, "heard"))
	if !slices.Equal(routes, []string{"a", "c"}) || string(heard) != "So far. Go on." {
		t.Errorf("the routes were %v, and the last heard %q", routes, heard)
	}

	caller, _ = callerOf(t, "limited", "limited")
	_, err := caller.Ask(t.Context(), agent.Question{})
	wantStop(t, err, fault.Limit, "b failed")
}

func TestCallerHoldsItsTightestBudget(t *testing.T) {
	caller, agents := callerOf(t, `case $prompt in long) progress 0.5; sleep 300;; esac`)
	wide := &agent.Budget{LeftUSD: 10, Stop: fault.New(fault.Limit, "wide")}
	caller.Budgets = agent.Budgets{wide, {LeftUSD: 0.5, Stop: fault.New(fault.Limit, "tight")}}
	if _, err := caller.Ask(t.Context(), agent.Question{Prompt: "short"}); err != nil {
		t.Fatal(err)
	}
	// The first is stopped as it runs, and the second never starts.
	for _, prompt := range []string{"long", "short"} {
		_, err := caller.Ask(t.Context(), agent.Question{Prompt: prompt})
		wantStop(t, err, fault.Limit, "tight")
	}
	if calls := agents[0].TakeCalls(); len(calls) != 1 || wide.LeftUSD != 9.25 {
		t.Errorf("the calls that ended are %v, and %v is left of the wide budget", calls, wide.LeftUSD)
	}
}

func TestBudgetNeedsAPrice(t *testing.T) {
	family := dag.Family{Models: []dag.Model{{ID: "free-form", Efforts: []string{"high"}}}}
	provider := dag.Provider{Enabled: true, Families: map[string]dag.Family{"only": family}}
	provider.Declared = &dag.Declared{}
	routing := dag.Routing{Providers: map[string]dag.Provider{dag.Hub: provider}}
	wish := agent.Wish{Choice: dag.Choice{Model: "free-form", Effort: "high"}, Mode: dag.Unsafe}
	if routes, err := agent.Resolve(routing, wish); err != nil || len(routes) != 1 {
		t.Fatalf("with no budget: %v, %v", routes, err)
	}
	wish.Budgeted = true
	_, err := agent.Resolve(routing, wish)
	wantStop(t, err, fault.Preflight, "has no known price")
}
