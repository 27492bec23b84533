// Package report describes a run to a person: as a recap, as text, and as one HTML page.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
)

// Money writes a cost in dollars.
func Money(usd float64) string { return fmt.Sprintf("$%.2f", usd) }

// AtLimit says that a provider's usage limit is reached, and until when if that is known.
func AtLimit(provider string, until time.Time) string {
	text := cmp.Or(provider, "the provider") + " is at its usage limit"
	if until.IsZero() {
		return text
	}
	return text + " until " + until.Local().Format("Jan 2 15:04 MST")
}

// Mark is a sign for a state that needs no colour.
func Mark(s state.NodeState) string {
	switch s {
	case state.Done:
		return "✓"
	case state.Active:
		return "●"
	case state.Broken:
		return "✗"
	case state.Blocked:
		return "×"
	case state.AwaitingAnswer, state.AwaitingApproval, state.AwaitingLimit:
		return "◆"
	}
	return "○"
}

// Group is the word that nodes in a state are counted under.
func Group(s state.NodeState) string {
	if strings.HasPrefix(string(s), "awaiting_") {
		return "waiting"
	}
	return string(s)
}

// Tally counts nodes by their Group.
type Tally map[string]int

// String lists the counts, those that need a person first.
func (t Tally) String() string {
	var parts []string
	for _, group := range []string{"failed", "waiting", "running", "done", "queued", "pending", "blocked"} {
		if t[group] > 0 {
			parts = append(parts, show.Number(t[group])+" "+group)
		}
	}
	return strings.Join(parts, ", ")
}

// word is a node's state, or its outcome once it is done.
func word(n state.Node) string {
	if n.State == state.Done {
		return string(n.Result.Outcome)
	}
	return Group(n.State)
}

// Name is a node's id, unless that is a join's and too long for a column.
func Name(v state.Vertex) string {
	if v.Kind == state.Join && len(v.ID) > 16 {
		return fmt.Sprintf("(join of %d)", len(v.Needs))
	}
	return v.ID
}

// cells are a node's entries under the columns.
func cells(n state.Node) []string {
	commit, took := "-", "-"
	if n.Result != nil {
		commit = fmt.Sprintf("%.10s", n.Result.Commit)
	}
	if !n.Started.IsZero() {
		took = show.Span(status.Elapsed(n))
	}
	return []string{Name(n.Vertex), word(n), commit, cmp.Or(n.Model, "-"), took, Money(n.Usage.CostUSD)}
}

var columns = []string{"PHASE", "STATE", "COMMIT", "MODEL", "TIME", "COST"}

// Dependents returns, for each node, the indexes of those that need it.
func Dependents(nodes []state.Node) [][]int {
	index := make(map[string]int, len(nodes))
	for i := range nodes {
		index[nodes[i].ID] = i
	}
	dependents := make([][]int, len(nodes))
	for i := range nodes {
		for _, need := range nodes[i].Needs {
			dependents[index[need]] = append(dependents[index[need]], i)
		}
	}
	return dependents
}

// Order returns the indexes of nodes with each after its needs. It follows a
// branch to its end before it begins the next, so that a chain stays together.
func Order(nodes []state.Node) []int {
	dependents, met := Dependents(nodes), make([]int, len(nodes))
	var order, ready []int
	for i := len(nodes) - 1; i >= 0; i-- {
		if len(nodes[i].Needs) == 0 {
			ready = append(ready, i)
		}
	}
	for len(ready) > 0 {
		i := ready[len(ready)-1]
		order, ready = append(order, i), ready[:len(ready)-1]
		for _, j := range slices.Backward(dependents[i]) {
			if met[j]++; met[j] == len(nodes[j].Needs) {
				ready = append(ready, j)
			}
		}
	}
	return order
}
