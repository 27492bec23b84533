package live

import (
	"cmp"
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
)

func styleOf(s state.NodeState) lipgloss.Style {
	switch s {
	case state.Done:
		return green
	case state.Active:
		return cyan
	case state.Broken:
		return red
	case state.AwaitingAnswer, state.AwaitingApproval, state.AwaitingLimit:
		return yellow
	}
	return dim
}

func (f *frame) nodeLine(it item, selected, graph bool) string {
	n, style := it.node, styleOf(it.node.State)
	pointer, name, mark := "  ", fit(report.Name(n.Vertex), f.idWidth), style.Render(report.Mark(n.State))
	if selected {
		pointer, name = bold.Render("›")+" ", bold.Render(name)
	}
	if graph {
		mark = fit(dim.Render(it.row.before)+mark+dim.Render(it.row.after), f.graphWidth+1)
	}
	took, cost := "", ""
	if !n.Started.IsZero() {
		took = clock(status.Elapsed(*n))
	}
	if usd := n.Usage.CostUSD + it.run.progress[n.ID].CostUSD; usd > 0 {
		cost = report.Money(usd)
	}
	word, detail := f.describe(it)
	// Only the start of a long text can be seen, so only that is laid out.
	if detail = term.Line(detail[:min(len(detail), 8*f.width)]); !needsEyes(n.State) {
		detail = dim.Render(detail)
	}
	figures := fmt.Sprintf(" %5s %6s", took, cost)
	return fit(pointer+mark+"  "+name+"  "+style.Render(fit(word, 8))+" "+detail, f.width-len(figures)) + figures
}

// describe says in a word what a node is at, and then more.
func (f *frame) describe(it item) (word, detail string) {
	n := it.node
	switch n.State {
	case state.Active:
		detail = it.run.progress[n.ID].Activity
		if detail == "" && n.Step != "" && n.Step != state.Checkout && n.Step != state.Commit {
			detail = strings.TrimPrefix(lastLine(logPath(f.store, it.run.Spec.Name, n.ID)), "== ")
		}
		return string(cmp.Or(n.Step, state.Checkout)), detail
	case state.Done:
		if len(n.Result.Flags) > 0 {
			return string(n.Result.Outcome), "note: " + n.Result.Flags[0]
		}
		return string(n.Result.Outcome), n.Model
	case state.Broken:
		return "failed", n.Error.Message
	case state.AwaitingApproval:
		return "waiting", "for your approval"
	case state.AwaitingAnswer:
		return "asks", n.Question.Text
	case state.AwaitingLimit:
		if n.Until.IsZero() {
			return "waiting", "for a usage limit"
		}
		return "waiting", "usage limit until " + n.Until.Local().Format("Mon 15:04")
	case state.Pending:
		if len(n.Needs) > 0 && (n.Kind == state.Join || it.row.before+it.row.after+it.row.below == "" && n.Kind.IsPhase()) {
			return "pending", "after " + strings.Join(n.Needs[:min(len(n.Needs), 20)], ", ")
		}
	}
	return string(n.State), ""
}
