package report

import (
	"fmt"
	"strings"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
)

// A recap of more nodes than longTable lists only those that are at work, and of more notes than manyNotes only the first.
const (
	longTable = 30
	manyNotes = 10
)

// Recap says how a run's nodes did, what a reviewer should know, and where the result is.
// tip is its branch's. It leaves out the run's own Stop. With all, it shortens nothing.
func Recap(run *state.Run, tip git.ID, all bool) string {
	var out strings.Builder
	out.WriteString(nodeTable(run, all))
	if attention := notes(run, all) + causes(run); attention != "" {
		out.WriteString("\n" + attention)
	}
	out.WriteString("\n" + headline(run, tip) + "\n" + wayOn(run, tip))
	return out.String()
}

func nodeTable(run *state.Run, all bool) string {
	whole := all || len(run.Nodes) <= longTable
	rows, phases, outcomes := [][]string{columns}, Tally{}, map[state.Outcome]int{}
	for _, i := range Order(run.Nodes) {
		n := run.Nodes[i]
		if whole || n.State == state.Active && len(rows) <= longTable {
			rows = append(rows, cells(n))
		}
		if n.Kind.IsPhase() {
			if phases[Group(n.State)]++; n.State == state.Done {
				outcomes[n.Result.Outcome]++
			}
		}
	}
	table := ""
	if len(rows) > 1 {
		table = show.Table(rows)
	}
	if whole {
		return table
	}
	table += "Phases: " + phases.String() + ".\n"
	if len(outcomes) > 0 {
		table += fmt.Sprintf("Of those done: %s ran, %s replayed, %s cached.\n",
			show.Number(outcomes[state.Ran]), show.Number(outcomes[state.Replayed]), show.Number(outcomes[state.Cached]))
	}
	return table + fmt.Sprintf("List them all with phax status %s --all\n", run.Spec.Name)
}

func notes(run *state.Run, all bool) string {
	var lines []string
	for _, n := range run.Nodes {
		if n.Result != nil {
			for _, flag := range n.Result.Flags {
				lines = append(lines, fmt.Sprintf("note: %s: %s\n", n.ID, term.Line(flag)))
			}
		}
	}
	if more := len(lines) - manyNotes; more > 0 && !all {
		lines = append(lines[:manyNotes], fmt.Sprintf("and %s: phax status %s --all\n", show.Count(more, "more note"), run.Spec.Name))
	}
	return strings.Join(lines, "")
}

// causes lists the nodes that have failed or wait, but for the one that the run's Stop names.
func causes(run *state.Run) string {
	var out strings.Builder
	stop := run.Stop()
	for _, n := range run.Nodes {
		cause, next := causeOf(run, n)
		if cause == "" || stop != nil && stop.Message == cause {
			continue
		}
		if n.State == state.AwaitingAnswer {
			cause += ": " + n.Question.Text
		}
		fmt.Fprintf(&out, "%s: %s\n", Group(n.State), term.Line(cause))
		if next != "" {
			fmt.Fprintf(&out, "  %s\n", next)
		}
	}
	return out.String()
}

// causeOf says why a node has failed or waits, and what ends that besides phax resume.
func causeOf(run *state.Run, n state.Node) (cause, next string) {
	switch n.State {
	case state.Broken:
		return n.Label() + ": " + n.Error.Message, n.Error.Next
	case state.AwaitingLimit:
		return n.Label() + ": " + AtLimit(n.Provider, n.Until), ""
	}
	if request := run.Request(n); request != nil {
		return request.Message, request.Next
	}
	return "", ""
}

func headline(run *state.Run, tip git.ID) string {
	line := fmt.Sprintf("%s: %s, %s", run.Spec.Name, run.State, Money(run.Usage.CostUSD))
	if budget := run.Spec.BudgetUSD; budget > 0 {
		line += " of " + Money(budget)
	}
	if run.State == state.ReviewOpen {
		line += ", " + status.At(run, tip).Verification
	}
	if moved := movedTo(run, tip); moved != "" {
		line += "\n" + moved
	}
	return line
}

// movedTo says what a person has done to the branch since the run, if anything.
func movedTo(run *state.Run, tip git.ID) string {
	switch string(tip) {
	case run.Commit:
		return ""
	case "":
		return fmt.Sprintf("The branch %s is gone; phax left it at %.10s.", run.Spec.Branch(), run.Commit)
	}
	return fmt.Sprintf("The branch is at %s; phax left it at %.10s. phax publish-pr gates the new tip first.", tip.Short(), run.Commit)
}

func wayOn(run *state.Run, tip git.ID) string {
	name := run.Spec.Name
	switch {
	case run.State.Live():
		return fmt.Sprintf("Next: phax status %s --watch\n", name)
	case run.State == state.Completed:
		return fmt.Sprintf("Only %s and its needs ran, so the branch has not moved.\nNext: run the plan without --only\n", run.Spec.Only)
	case run.State != state.ReviewOpen:
		return ""
	case tip == "":
		return fmt.Sprintf("Next: phax archive %s, or bring it back with git branch %s %.10s\n", name, run.Spec.Branch(), run.Commit)
	}
	result := fmt.Sprintf("The result is the branch %s, checked out in %s. From here:\n  git diff %.10s %[1]s\n  git switch --detach %[1]s\n",
		run.Spec.Branch(), run.Worktree, run.Spec.Base)
	if run.PullRequest != "" {
		return result + fmt.Sprintf("The pull request is %s; phax publish-pr %s updates it.\nNext: phax review-handoff %[2]s\n", run.PullRequest, name)
	}
	return result + fmt.Sprintf("Next: phax review-handoff %s, then phax publish-pr %[1]s\n", name)
}
