package live

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/run/state"
)

// The terminal's own colours suit both light and dark themes.
var (
	plain  = lipgloss.NewStyle()
	dim    = plain.Faint(true)
	bold   = plain.Bold(true)
	red    = plain.Foreground(lipgloss.Red)
	green  = plain.Foreground(lipgloss.Green)
	yellow = plain.Foreground(lipgloss.Yellow)
	cyan   = plain.Foreground(lipgloss.Cyan)
)

// frame is one picture of a board, whose lock is held while it is drawn.
type frame struct {
	*Board
	width, height int
	now           time.Time
	items         []item
	// cursor is the selected item, or -1.
	cursor int
	// keys is the last line.
	keys string

	graphWidth, idWidth int
}

// items lists every run's heading and nodes.
func (b *Board) items() []item {
	var items []item
	for _, r := range b.runs {
		if r.nodes == nil {
			continue
		}
		if r.rows == nil {
			r.rows = layOut(r.nodes)
		}
		items = append(items, item{run: r})
		for i := range r.rows {
			items = append(items, item{r, &r.rows[i], &r.nodes[r.rows[i].node]})
		}
	}
	return items
}

func (f *frame) String() string {
	footer := f.footer()
	footer = footer[max(len(footer)-f.height/3, 0):]
	shown, gaps := fold(f.items, f.cursor, max(f.height-len(footer), 2))
	for _, it := range f.items {
		if it.node != nil {
			f.idWidth = max(f.idWidth, min(len(report.Name(it.node.Vertex)), f.width/4))
			if gaps {
				f.graphWidth = max(f.graphWidth, len([]rune(it.row.before+it.row.after)))
			}
		}
	}
	var lines []string
	left := report.Tally{}
	for i, it := range f.items {
		switch {
		case !shown[i] && it.node != nil:
			left[report.Group(it.node.State)]++
			if gaps && (i+1 == len(shown) || shown[i+1]) {
				lanes := strings.ReplaceAll(cmp.Or(it.row.below, "│"), "│", "┊")
				lines = append(lines, dim.Render("  "+fit(lanes, f.graphWidth+1)+"  "+left.String()))
				clear(left)
			}
		case !shown[i]:
		case it.node == nil:
			lines = append(lines, f.heading(it.run))
		default:
			lines = append(lines, f.nodeLine(it, i == f.cursor, gaps))
		}
	}
	if len(left) > 0 {
		lines = append(lines, dim.Render("  and "+left.String()))
	}
	lines = append(lines, footer...)
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, f.width, "…")
	}
	return strings.Join(lines, "\n")
}

func (f *frame) heading(r *shownRun) string {
	phases, done, eyes, cost := 0, 0, report.Tally{}, r.Usage.CostUSD
	for i := range r.nodes {
		n := &r.nodes[i]
		if needsEyes(n.State) {
			eyes[report.Group(n.State)]++
		}
		if n.Kind.IsPhase() {
			if phases++; n.State == state.Done {
				done++
			}
		}
	}
	for _, p := range r.progress {
		cost += p.CostUSD
	}
	facts, end := []string{fmt.Sprintf("%d/%d done", done, phases)}, f.now
	if len(eyes) > 0 {
		facts = append(facts, eyes.String())
	}
	if r.State != state.Running {
		facts = slices.Insert(facts, 0, yellow.Render(string(r.State)))
	}
	if !r.State.Live() {
		end = r.Updated
	}
	totals := clock(end.Sub(r.since)) + "  " + report.Money(cost)
	if budget := r.Spec.BudgetUSD; budget > 0 {
		totals += " of " + report.Money(budget)
	}
	return fit(bold.Render(r.Spec.Name)+"  "+strings.Join(facts, ", "), f.width-len(totals)-1) + " " + bold.Render(totals)
}

// manyRequests is how many commands that end a wait are shown at once.
const manyRequests = 3

// footer holds what a node's line has no room for, the latest note, and the keys.
func (f *frame) footer() []string {
	lines, requests := []string{""}, 0
	for i, it := range f.items {
		if it.node == nil {
			continue
		}
		if it.node.State == state.Broken && i == f.cursor {
			lines = append(lines, red.Render(report.Mark(state.Broken))+" "+term.Line(it.node.Error.Message))
		}
		if it.node.State != state.AwaitingAnswer && it.node.State != state.AwaitingApproval {
			continue
		}
		if requests++; requests <= manyRequests || i == f.cursor {
			request := (&state.Run{Header: it.run.Header}).Request(*it.node)
			if i == f.cursor && request.Detail != "" {
				lines = append(lines, yellow.Render("?")+" "+term.Line(request.Detail))
			}
			lines = append(lines, yellow.Render(report.Mark(it.node.State))+" "+request.Next)
		}
	}
	if len(f.notes) > 0 {
		lines = append(lines, term.Line(f.notes[len(f.notes)-1]))
	}
	return append(lines, dim.Render(f.keys))
}

// fit cuts or pads s to exactly width cells.
func fit(s string, width int) string {
	s = ansi.Truncate(s, max(width, 0), "…")
	return s + strings.Repeat(" ", max(width-ansi.StringWidth(s), 0))
}

// clock writes a time that is still counting, so in whole seconds.
func clock(d time.Duration) string {
	s := max(int(d.Seconds()), 0)
	if s >= 3600 {
		return fmt.Sprintf("%dh%02dm", s/3600, s/60%60)
	}
	return fmt.Sprintf("%d:%02d", s/60, s%60)
}
