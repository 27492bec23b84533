// Package status describes a run for scripts and people.
package status

import (
	"encoding/json"
	"slices"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// Text is a string that is null in JSON when it is empty.
type Text string

// MarshalJSON implements json.Marshaler.
func (t Text) MarshalJSON() ([]byte, error) {
	if t == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(t))
}

// Run is what phax status --json prints.
type Run struct {
	Name   string         `json:"name"`
	State  state.RunState `json:"state"`
	Branch string         `json:"branch"`
	// Commit is the tip that the run gave its branch.
	Commit   Text     `json:"commit"`
	Base     string   `json:"base"`
	Plan     string   `json:"plan"`
	Security dag.Mode `json:"security"`
	// Verified says that the project's gates passed on exactly that commit.
	Verified     bool    `json:"verified"`
	Verification string  `json:"verification"`
	CostUSD      float64 `json:"costUSD"`
	Tokens       Tokens  `json:"tokens"`
	Worktree     Text    `json:"worktree"`
	PullRequest  Text    `json:"pullRequest"`
	// Stop says why the run is not finished, and what goes on.
	Stop   *fault.Error `json:"stop"`
	Phases []Node       `json:"phases"`
	// Joins holds the joins and, last, the result.
	Joins []Node `json:"joins"`
}

// Node is a phase, a join or the result. Its cost is what this run paid for it.
type Node struct {
	ID       string          `json:"id"`
	State    state.NodeState `json:"state"`
	Step     state.Step      `json:"step,omitempty"`
	Outcome  Text            `json:"outcome"`
	Commit   Text            `json:"commit"`
	Provider Text            `json:"provider"`
	Model    Text            `json:"model"`
	CostUSD  float64         `json:"costUSD"`
	Tokens   Tokens          `json:"tokens"`
	Seconds  float64         `json:"seconds"`
	Worktree string          `json:"worktree,omitempty"`
	Until    time.Time       `json:"until,omitzero"`
	Question string          `json:"question,omitempty"`
	Flags    []string        `json:"flags,omitempty"`
	Error    *fault.Error    `json:"error,omitempty"`
}

// Tokens counts tokens. Input excludes cached ones.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cacheRead"`
	CacheWrite int64 `json:"cacheWrite"`
}

func tokensOf(u providers.Usage) Tokens { return Tokens{u.Input, u.Output, u.CacheRead, u.CacheWrite} }

// Of describes run.
func Of(run *state.Run) Run {
	spec := run.Spec
	r := Run{
		Name: spec.Name, State: run.State, Branch: spec.Branch(), Commit: Text(run.Commit), Base: spec.Base, Plan: spec.Plan.Path,
		Security: spec.Config.Security.Mode, CostUSD: run.Usage.CostUSD, Tokens: tokensOf(run.Usage),
		Worktree: Text(run.Worktree), PullRequest: Text(run.PullRequest), Stop: run.Stop(), Phases: []Node{}, Joins: []Node{},
	}
	r.Verified, r.Verification = verification(run)
	for _, n := range run.Nodes {
		if n.Kind.IsPhase() {
			r.Phases = append(r.Phases, nodeOf(n))
		} else {
			r.Joins = append(r.Joins, nodeOf(n))
		}
	}
	return r
}

func verification(run *state.Run) (bool, string) {
	plan := run.Spec.Plan
	switch {
	case len(plan.Gates) > 0 && run.State == state.ReviewOpen:
		return true, "verified"
	case len(plan.Gates) > 0:
		return false, "no result yet"
	case slices.ContainsFunc(plan.Phases, func(p dag.Phase) bool { return len(p.Gates) > 0 }):
		return false, "only phases' own gates"
	}
	return false, "not verified"
}

func nodeOf(n state.Node) Node {
	node := Node{
		ID: n.ID, State: n.State, Step: n.Step, Provider: Text(n.Provider), Model: Text(n.Model),
		CostUSD: n.Usage.CostUSD, Tokens: tokensOf(n.Usage), Seconds: Elapsed(n).Seconds(), Worktree: n.Worktree, Error: n.Error,
	}
	if n.Result != nil {
		node.Outcome, node.Commit, node.Flags = Text(n.Result.Outcome), Text(n.Result.Commit), n.Result.Flags
	}
	switch n.State {
	case state.AwaitingLimit:
		node.Until = n.Until
	case state.AwaitingAnswer:
		node.Question = n.Question.Text
	}
	return node
}

// Elapsed returns how long a node's last try took, or has taken so far.
func Elapsed(n state.Node) time.Duration {
	switch {
	case n.Started.IsZero():
		return 0
	case n.Ended.IsZero():
		return time.Since(n.Started).Round(time.Millisecond)
	}
	return n.Ended.Sub(n.Started).Round(time.Millisecond)
}
