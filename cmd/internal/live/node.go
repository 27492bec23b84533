package live

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/run/heading"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/view"
)

const (
	// wordWidth fits the longest step, outcome or state.
	wordWidth = 8
	// maxNeedsNamed is more needs than a line has room for.
	maxNeedsNamed = 20
)

func styleOf(group view.Group) lipgloss.Style {
	switch group {
	case view.Done:
		return green
	case view.Running:
		return cyan
	case view.Failed:
		return red
	case view.Waiting:
		return yellow
	}
	return dim
}

func (f *frame) nodeLine(it item, selected, graph bool) string {
	n := it.node
	style := styleOf(n.Group())
	pointer := "  "
	name := fit(n.Name(), f.idWidth)
	if selected {
		pointer = bold.Render("›") + " "
		name = bold.Render(name)
	}
	mark := style.Render(report.Mark(n.Group()))
	if graph {
		mark = fit(dim.Render(it.row.before)+mark+dim.Render(it.row.after), f.graphWidth+1)
	}
	word, detail := f.describe(it)
	// Only the start of a long text can be seen, so only that is laid out.
	detail = term.Line(detail[:min(len(detail), 8*f.width)])
	if !staysVisible(n) {
		detail = dim.Render(detail)
	}
	text := pointer + mark + "  " + name + "  " + style.Render(fit(word, wordWidth)) + " " + detail
	figures := timeAndCost(n)
	return fit(text, f.width-len(figures)) + figures
}

func timeAndCost(n *view.Node) string {
	var took, cost string
	if !n.Started.IsZero() {
		took = clock(n.Elapsed())
	}
	if n.SoFarUSD() > 0 {
		cost = report.Money(n.SoFarUSD())
	}
	return fmt.Sprintf(" %5s %6s", took, cost)
}

// describe says in a word what a node is at, and then more.
func (f *frame) describe(it item) (word, detail string) {
	n := it.node
	switch n.State {
	case state.RunningNode:
		return string(n.CurrentStep()), f.activity(it)
	case state.Done:
		if n.Request != nil {
			return n.Word(), "for your approval of its test edits"
		}
		if flags := n.Flags(); len(flags) > 0 {
			return n.Word(), "note: " + flags[0]
		}
		return n.Word(), n.Model
	case state.FailedNode:
		return n.Word(), n.Error.Message
	case state.AwaitingApproval:
		return n.Word(), "for your approval"
	case state.AwaitingAnswer:
		return "asks", n.Question.Text
	case state.AwaitingLimit:
		if n.Until.IsZero() {
			return n.Word(), "for a usage limit"
		}
		return n.Word(), "usage limit until " + n.Until.Local().Format("Mon 15:04")
	case state.Pending:
		// A join's name may not say what it joins, and a row with no lines does not show a phase's needs.
		if len(n.Needs) > 0 && (n.Kind == state.Join || n.Kind.IsPhase() && !it.row.hasLines()) {
			return n.Word(), "after " + strings.Join(n.Needs[:min(len(n.Needs), maxNeedsNamed)], ", ")
		}
	}
	return n.Word(), ""
}

// activity is what a running node's agent last did, or else the end of its log.
func (f *frame) activity(it item) string {
	n := it.node
	step := n.CurrentStep()
	if n.Call.Activity != "" || step == state.Checkout || step == state.Commit {
		return n.Call.Activity
	}
	return heading.Text(lastLine(logPath(f.store, it.run.Spec.Name, n.ID)))
}
