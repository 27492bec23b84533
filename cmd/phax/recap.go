package main

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"phax.dev/phax/exec/state"
	"phax.dev/phax/exec/status"
)

// printRecap prints a run's phases, what a reviewer should know, and where its result is.
func (a *app) printRecap(run *state.Run) {
	report := status.Of(run)
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "PHASE\tSTATE\tCOMMIT\tMODEL\tTIME\tCOST")
	var flags []string
	for _, n := range append(report.Phases, report.Joins...) {
		shown := string(n.State)
		if n.State == state.Done {
			shown = string(n.Outcome)
		}
		took := time.Duration(n.Seconds * float64(time.Second)).Round(100 * time.Millisecond)
		_, _ = fmt.Fprintf(table, "%s\t%s\t%.10s\t%s\t%s\t$%.2f\n", n.ID, shown, cmp.Or(n.Commit, "-"), cmp.Or(n.Model, "-"), took, n.CostUSD)
		for _, flag := range n.Flags {
			flags = append(flags, fmt.Sprintf("note: %s: %s\n", n.ID, flag))
		}
	}
	_ = table.Flush()
	a.printf("%s%s\n%s: %s, $%.2f", out.String(), strings.Join(flags, ""), report.Name, report.State, report.CostUSD)
	if report.State != state.ReviewOpen {
		a.printf("\n")
		return
	}
	a.printf(", %s\n", report.Verification)
	a.printf("The result is the branch %s, checked out in %s. From here:\n", report.Branch, report.Worktree)
	a.printf("  git diff %.10s %s\n  git switch --detach %[2]s\n", report.Base, report.Branch)
}
