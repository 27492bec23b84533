package viewer

import (
	"fmt"
	"slices"
	"strings"

	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/providers/transcript"
)

func (m *model) timeline(p pane) []string {
	rows := m.rows()
	if len(rows) == 0 {
		empty := " No steps"
		if m.live && m.filter.query == "" {
			empty = " Waiting for the first step"
		}
		return fill([]string{dim.Render(empty)}, p.width, p.height)
	}
	var lines []string
	from, to := m.cursor.window(len(rows), p.height)
	for row := from; row < to; row++ {
		i := rows[row]
		isSelected := row == m.cursor.at
		step := m.brief(i)
		number := fmt.Sprintf("%*d", m.digits(), i+1)
		gap := ""
		if i > 0 && !step.Time.IsZero() {
			if before := m.doc.Head(i - 1).Time; !before.IsZero() && step.Time.Sub(before).Seconds() >= 1 {
				gap = "+" + show.Span(step.Time.Sub(before))
			}
		}
		flag := m.flag(i, step)
		if isSelected {
			lines = append(lines, selected.Render(between(number+flag+" "+stepLine(step, true), gap, p.width)))
		} else {
			text := dim.Render(number) + cyan.Render(flag) + " " + stepLine(step, false)
			lines = append(lines, between(text, dim.Render(gap), p.width))
		}
	}
	return fill(lines, p.width, p.height)
}

// brief is step i with its text cut to a line. It is kept, so that a huge step is not read for every frame.
func (m *model) brief(i int) transcript.Step {
	step, known := m.briefs[i]
	if !known {
		if len(m.briefs) > 1000 {
			clear(m.briefs)
		}
		step = read(m.doc, i)
		step.Text = strings.Clone(step.Summary())
		m.briefs[i] = step
	}
	return step
}

func (m *model) flag(i int, step transcript.Step) string {
	isCall := func(i int) bool { return i >= 0 && i < m.doc.Len() && m.doc.Head(i).Kind == transcript.ToolCall }
	_, hit := slices.BinarySearch(m.search.hits, i)
	switch {
	case m.notes[i] != "":
		return " ✎"
	case hit:
		return " •"
	case step.Kind == transcript.ToolCall && (isCall(i-1) || isCall(i+1)):
		return " ‖"
	}
	return "  "
}

// conversation is what the user and the agent said, up to the selected step.
func (m *model) conversation(p pane) []string {
	var lines []string
	for i := m.current(); i >= 0 && len(lines) < p.height; i-- {
		if head := m.doc.Head(i); head.Kind == transcript.User || head.Kind == transcript.Assistant {
			step := read(m.doc, i)
			said := wrap(step.Text[:min(len(step.Text), p.width*p.height)], p.width-2)
			said = said[:min(len(said), max(p.height-3, 0))]
			heading := styleOf(step).Render(show.Marks(step) + show.Label(step))
			lines = slices.Concat([]string{heading}, said, []string{""}, lines)
		}
	}
	lines = lines[max(len(lines)-p.height, 0):]
	for i := range lines {
		lines[i] = " " + lines[i]
	}
	return fill(append([]string{rule("Conversation", p.width)}, lines...), p.width, p.height)
}
