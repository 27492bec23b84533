package viewer

import (
	"fmt"
	"slices"
	"strings"

	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/providers/transcript"
)

// detail is the selected step, laid out. Setting lines to nil lays it out again.
type detail struct {
	step, width, scroll int
	lines               []string
	// spent is the cost up to the step.
	spent *float64
}

// key scrolls the detail when it fills the screen.
func (d *detail) key(key string, height int) bool {
	switch key {
	case "j", "down":
		d.scroll++
	case "k", "up":
		d.scroll--
	case "d", "pgdown":
		d.scroll += height / 2
	case "u", "pgup":
		d.scroll -= height / 2
	case "g", "home":
		d.scroll = 0
	case "G", "end":
		d.scroll = len(d.lines)
	default:
		return false
	}
	return true
}

func (m *model) detailView(p pane) []string {
	i := m.current()
	d := &m.detail
	if i < 0 {
		return fill([]string{rule("", p.width)}, p.width, p.height)
	}
	if d.lines == nil || d.step != i || d.width != p.width {
		if d.step != i {
			d.scroll = 0
		}
		d.step = i
		d.width = p.width
		m.layOut(p)
	}
	room := max(p.height-1, 1)
	d.scroll = max(min(d.scroll, len(d.lines)-room), 0)
	end := min(d.scroll+room, len(d.lines))
	head := m.doc.Head(i)
	title := styleOf(head).Bold(true).Render(fmt.Sprintf("%d %s", i+1, show.Label(head)))
	if len(d.lines) > room {
		title += dim.Render(fmt.Sprintf("  lines %d–%d of %d", d.scroll+1, end, len(d.lines)))
	}
	lines := []string{rule(title, p.width)}
	for _, line := range d.lines[d.scroll:end] {
		lines = append(lines, " "+line)
	}
	return fill(lines, p.width, p.height)
}

func (m *model) layOut(p pane) {
	d := &m.detail
	width := p.width - 2
	step := read(m.doc, d.step)
	pair := m.doc.Pair(d.step)
	var own, sofar transcript.Tally
	for c := range m.doc.Charges() {
		if c.Step <= d.step {
			sofar.Add(c.Usage)
		}
		if c.Step == d.step {
			own.Add(c.Usage)
		}
	}
	d.spent = sofar.Spend(m.doc.Price).CostUSD
	d.lines = []string{}
	aside := func(style func(...string) string, text string) {
		for _, line := range wrap(text, width) {
			if line != "" {
				d.lines = append(d.lines, style(line))
			}
		}
	}
	facts := show.Facts(step)
	if source := m.doc.Source(d.step); source != "" {
		facts = append(facts, tail(source, width))
	}
	aside(dim.Render, strings.Join(facts, " · "))
	if spend := own.Spend(m.doc.Price); spend.Tokens.Known {
		figures := show.Tokens(spend.Tokens)
		if spend.CostUSD != nil {
			figures += " · " + show.Money(spend.CostUSD)
		}
		aside(dim.Render, figures)
	}
	if note := m.notes[d.step]; note != "" {
		aside(cyan.Render, "✎ "+note)
	}
	// A result is shown under a line on its call, and a call above all of its result.
	if step.Kind == transcript.ToolResult && pair >= 0 {
		d.lines = append(d.lines, fit(stepLine(m.brief(pair), false), width))
	}
	start := len(d.lines)
	d.lines = append(d.lines, wrap(show.Body(step), width)...)
	if step.Text == "" {
		d.lines[start] = dim.Render("(empty)")
	}
	first := highlight(d.lines[start:], string(m.search.query))
	if first >= 0 && start+first >= p.height-1 && d.scroll == 0 {
		d.scroll = start + first - 2
	}
	if step.Kind == transcript.ToolCall && pair >= 0 {
		result := read(m.doc, pair)
		title := styleOf(result).Render(fmt.Sprintf("%d %s", pair+1, show.Label(result)))
		if !step.Time.IsZero() && result.Time.After(step.Time) {
			title += dim.Render(" after " + show.Span(result.Time.Sub(step.Time)))
		}
		d.lines = slices.Concat(d.lines, []string{"", title}, wrap(result.Text, width))
	}
}

// highlight marks query in the lines, and returns the first that has it, or -1.
func highlight(lines []string, query string) int {
	first := -1
	query = strings.ToLower(query)
	for i, line := range lines {
		lower := strings.ToLower(line)
		if query == "" || len(lower) != len(line) || !strings.Contains(lower, query) || strings.Contains(line, "\x1b") {
			continue
		}
		var b strings.Builder
		for at := strings.Index(lower, query); at >= 0; at = strings.Index(lower, query) {
			end := at + len(query)
			b.WriteString(line[:at] + found.Render(line[at:end]))
			line, lower = line[end:], lower[end:]
		}
		lines[i] = b.String() + line
		if first < 0 {
			first = i
		}
	}
	return first
}
