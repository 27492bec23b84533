package report

import (
	"fmt"
	"strings"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/view"
)

const (
	// maxRows is the most nodes that a recap lists. Of a larger run it lists only those that are running.
	maxRows = 30
	// maxNotes is the most notes that a recap lists.
	maxNotes = 10
)

// Recap says how a run's nodes did, what a reviewer should know, and where the result is.
// It leaves out the run's own Stop. With all, it shortens nothing.
func Recap(v *view.Run, all bool) string {
	var out strings.Builder
	out.WriteString(nodeTable(v, all))
	if attention := notes(v, all) + causes(v); attention != "" {
		out.WriteString("\n" + attention)
	}
	out.WriteString("\n" + headline(v) + "\n" + nextSteps(v))
	return out.String()
}

func nodeTable(v *view.Run, all bool) string {
	whole := all || len(v.Nodes) <= maxRows
	rows := [][]string{columns}
	for _, n := range v.Order() {
		if whole || n.Group() == view.Running && len(rows) <= maxRows {
			rows = append(rows, cells(n))
		}
	}
	table := ""
	if len(rows) > 1 {
		table = show.Table(rows)
	}
	if whole {
		return table
	}
	phases := v.Phases()
	table += "Phases: " + Counts(phases.Groups) + ".\n"
	if done := phases.Outcomes; len(done) > 0 {
		table += fmt.Sprintf("Of those done: %s ran, %s replayed, %s cached.\n",
			show.Number(done[state.Ran]), show.Number(done[state.Replayed]), show.Number(done[state.Cached]))
	}
	return table + fmt.Sprintf("List them all with phax status %s --all\n", v.Spec.Name)
}

func notes(v *view.Run, all bool) string {
	var lines []string
	for i := range v.Nodes {
		n := &v.Nodes[i]
		for _, flag := range n.Flags() {
			lines = append(lines, fmt.Sprintf("note: %s: %s\n", n.ID, term.Line(flag)))
		}
	}
	if more := len(lines) - maxNotes; more > 0 && !all {
		rest := fmt.Sprintf("and %s: phax status %s --all\n", show.Count(more, "more note"), v.Spec.Name)
		lines = append(lines[:maxNotes], rest)
	}
	return strings.Join(lines, "")
}

// causes lists the nodes that have failed or wait, but for the one that the run's Stop names.
func causes(v *view.Run) string {
	var out strings.Builder
	named := v.StoppedBy()
	for i := range v.Nodes {
		n := &v.Nodes[i]
		cause := n.Cause()
		if cause == nil || n == named {
			continue
		}
		message := cause.Message
		if n.State == state.AwaitingAnswer {
			message += ": " + cause.Detail
		}
		fmt.Fprintf(&out, "%s: %s\n", n.Group(), term.Line(message))
		if cause.Next != "" {
			fmt.Fprintf(&out, "  %s\n", cause.Next)
		}
	}
	return out.String()
}

func headline(v *view.Run) string {
	line := fmt.Sprintf("%s: %s, %s", v.Spec.Name, v.State, OfBudget(v, v.PaidUSD()))
	if v.State == state.ReviewOpen {
		line += ", " + string(v.Verification())
	}
	if v.Moved() {
		line += "\n" + movedTo(v)
	}
	return line
}

// movedTo says what a person has done to a branch that has moved since the run.
func movedTo(v *view.Run) string {
	if v.Tip == "" {
		return fmt.Sprintf("The branch %s is gone; phax left it at %.10s.", v.Spec.Branch(), v.Commit)
	}
	return fmt.Sprintf("The branch is at %s; phax left it at %.10s. phax publish-pr gates the new tip first.",
		v.Tip.Short(), v.Commit)
}

// nextSteps says how to go on from a run that has no Stop to say so.
func nextSteps(v *view.Run) string {
	name, branch := v.Spec.Name, v.Spec.Branch()
	switch {
	case v.State.Live():
		return fmt.Sprintf("Next: phax status %s --watch\n", name)
	case v.State == state.Completed:
		return fmt.Sprintf("Only %s and its needs ran, so the branch has not moved.\n", v.Spec.Only) +
			"Next: run the plan without --only\n"
	case v.State != state.ReviewOpen:
		return ""
	case v.Tip == "":
		return fmt.Sprintf("Next: phax archive %s, or bring it back with git branch %s %.10s\n", name, branch, v.Commit)
	}
	result := fmt.Sprintf("The result is the branch %s, checked out in %s. From here:\n", branch, v.Worktree) +
		fmt.Sprintf("  git diff %.10s %s\n", v.Spec.Base, branch) +
		fmt.Sprintf("  git switch --detach %s\n", branch)
	if v.PullRequest != "" {
		return result +
			fmt.Sprintf("The pull request is %s; phax publish-pr %s updates it.\n", v.PullRequest, name) +
			fmt.Sprintf("Next: phax review-handoff %s\n", name)
	}
	return result + fmt.Sprintf("Next: phax review-handoff %s, then phax publish-pr %[1]s\n", name)
}
