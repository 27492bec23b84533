// Package report describes a run to a person: as a recap, as text, and as one HTML page.
package report

import (
	"cmp"
	"fmt"
	"strings"

	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/run/view"
)

// Money writes a cost in dollars.
func Money(usd float64) string { return fmt.Sprintf("$%.2f", usd) }

// OfBudget writes a run's cost, with its budget if it has one.
func OfBudget(v *view.Run, usd float64) string {
	if v.Spec.BudgetUSD > 0 {
		return Money(usd) + " of " + Money(v.Spec.BudgetUSD)
	}
	return Money(usd)
}

// Mark is a sign for a group that needs no colour.
func Mark(group view.Group) string {
	switch group {
	case view.Done:
		return "✓"
	case view.Running:
		return "●"
	case view.Failed:
		return "✗"
	case view.Blocked:
		return "×"
	case view.Waiting:
		return "◆"
	}
	return "○"
}

// Counts lists a tally, the groups that need a person first.
func Counts(tally view.Tally) string {
	var parts []string
	for _, group := range view.Groups() {
		if tally[group] > 0 {
			parts = append(parts, show.Number(tally[group])+" "+string(group))
		}
	}
	return strings.Join(parts, ", ")
}

var columns = []string{"PHASE", "STATE", "COMMIT", "MODEL", "TIME", "COST"}

// cells are a node's entries under the columns.
func cells(n *view.Node) []string {
	commit, took := "-", "-"
	if n.Result != nil {
		commit = fmt.Sprintf("%.10s", n.Result.Commit)
	}
	if !n.Started.IsZero() {
		took = show.Span(n.Elapsed())
	}
	return []string{n.Name(), n.Word(), commit, cmp.Or(n.Model, "-"), took, Money(n.PaidUSD())}
}
