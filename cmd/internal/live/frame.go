package live

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/view"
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
		if r.Nodes == nil {
			continue
		}
		if r.rows == nil {
			r.rows = layOut(&r.Run)
		}
		items = append(items, item{run: r})
		for i := range r.rows {
			items = append(items, item{r, &r.rows[i], r.rows[i].node})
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
			f.idWidth = max(f.idWidth, min(len(it.node.Name()), f.width/4))
			if gaps {
				f.graphWidth = max(f.graphWidth, len([]rune(it.row.before+it.row.after)))
			}
		}
	}
	var lines []string
	leftOut := view.Tally{}
	for i, it := range f.items {
		switch {
		case !shown[i] && it.node != nil:
			leftOut[it.node.Group()]++
			if gaps && (i+1 == len(shown) || shown[i+1]) {
				lanes := strings.ReplaceAll(cmp.Or(it.row.below, "│"), "│", "┊")
				lines = append(lines, dim.Render("  "+fit(lanes, f.graphWidth+1)+"  "+report.Counts(leftOut)))
				clear(leftOut)
			}
		case !shown[i]:
		case it.node == nil:
			lines = append(lines, f.heading(it.run))
		default:
			lines = append(lines, f.nodeLine(it, i == f.cursor, gaps))
		}
	}
	if len(leftOut) > 0 {
		lines = append(lines, dim.Render("  and "+report.Counts(leftOut)))
	}
	lines = append(lines, footer...)
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, f.width, "…")
	}
	return strings.Join(lines, "\n")
}

func (f *frame) heading(r *shownRun) string {
	var facts []string
	if r.State != state.Running {
		facts = append(facts, yellow.Render(string(r.State)))
	}
	phases := r.Phases()
	facts = append(facts, fmt.Sprintf("%d/%d done", phases.Groups[view.Done], phases.Total))
	// Joins and the result count here too, since they can run, fail and wait like phases.
	visible := view.Tally{}
	for i := range r.Nodes {
		if n := &r.Nodes[i]; staysVisible(n) {
			visible[n.Group()]++
		}
	}
	if len(visible) > 0 {
		facts = append(facts, report.Counts(visible))
	}
	title := bold.Render(r.Spec.Name) + "  " + strings.Join(facts, ", ")
	totals := clock(r.SinceResume(f.now)) + "  " + report.OfBudget(&r.Run, r.SoFarUSD())
	return fit(title, f.width-len(totals)-1) + " " + bold.Render(totals)
}

// maxRequests is how many commands that end a wait are shown at once, besides that of the selected node.
const maxRequests = 3

// footer holds what a node's line has no room for, the latest note, and the keys.
func (f *frame) footer() []string {
	lines := []string{""}
	requests := 0
	for i, it := range f.items {
		if it.node == nil {
			continue
		}
		selected := i == f.cursor
		if selected && it.node.Group() == view.Failed {
			lines = append(lines, red.Render(report.Mark(view.Failed))+" "+term.Line(it.node.Error.Message))
		}
		request := it.node.Request
		if request == nil {
			continue
		}
		requests++
		if selected && request.Detail != "" {
			lines = append(lines, yellow.Render("?")+" "+term.Line(request.Detail))
		}
		if selected || requests <= maxRequests {
			lines = append(lines, yellow.Render(report.Mark(view.Waiting))+" "+request.Next)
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
