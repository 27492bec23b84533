// Package status is the JSON form of a run's view, for scripts.
package status

import (
	"encoding/json"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/view"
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
	Verified     bool              `json:"verified"`
	Verification view.Verification `json:"verification"`
	CostUSD      float64           `json:"costUSD"`
	Tokens       Tokens            `json:"tokens"`
	Worktree     Text              `json:"worktree"`
	PullRequest  Text              `json:"pullRequest"`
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
	// TestEdits are those that wait for approval.
	TestEdits []state.TestEdit `json:"testEdits,omitempty"`
	Error     *fault.Error     `json:"error,omitempty"`
}

// Tokens counts tokens. Input excludes cached ones.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cacheRead"`
	CacheWrite int64 `json:"cacheWrite"`
}

func tokensOf(u providers.Usage) Tokens { return Tokens{u.Input, u.Output, u.CacheRead, u.CacheWrite} }

// Of describes a run.
func Of(v *view.Run) Run {
	verification := v.Verification()
	r := Run{
		Name:         v.Spec.Name,
		State:        v.State,
		Branch:       v.Spec.Branch(),
		Commit:       Text(v.Commit),
		Base:         v.Spec.Base,
		Plan:         v.Spec.Plan.Path,
		Security:     v.Spec.Config.Security.Mode,
		Verified:     verification == view.Verified,
		Verification: verification,
		CostUSD:      v.PaidUSD(),
		Tokens:       tokensOf(v.Usage),
		Worktree:     Text(v.Worktree),
		PullRequest:  Text(v.PullRequest),
		Stop:         v.Stop,
		Phases:       []Node{},
		Joins:        []Node{},
	}
	var result []Node
	for i := range v.Nodes {
		n := &v.Nodes[i]
		switch {
		case n.Kind.IsPhase():
			r.Phases = append(r.Phases, nodeOf(n))
		case n.Kind == state.ResultKind:
			result = append(result, nodeOf(n))
		default:
			r.Joins = append(r.Joins, nodeOf(n))
		}
	}
	r.Joins = append(r.Joins, result...)
	return r
}

func nodeOf(n *view.Node) Node {
	node := Node{
		ID:        n.ID,
		State:     n.State,
		Step:      n.Step,
		Provider:  Text(n.Provider),
		Model:     Text(n.Model),
		CostUSD:   n.PaidUSD(),
		Tokens:    tokensOf(n.Usage),
		Seconds:   n.Elapsed().Seconds(),
		Worktree:  n.Worktree,
		Flags:     n.Flags(),
		Error:     n.Error,
		TestEdits: n.UnapprovedEdits(),
	}
	if n.Result != nil {
		node.Outcome = Text(n.Result.Outcome)
		node.Commit = Text(n.Result.Commit)
	}
	switch n.State {
	case state.AwaitingLimit:
		node.Until = n.Until
	case state.AwaitingAnswer:
		node.Question = n.Question.Text
	}
	return node
}
