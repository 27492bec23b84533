package viewer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/providers/transcript"
)

type pane struct{ x, y, width, height int }

func (p pane) holds(x, y int) bool {
	return x >= p.x && x < p.x+p.width && y >= p.y && y < p.y+p.height
}

type layout struct {
	timeline, talk, detail pane
	stacked                bool
}

// layout puts the panes side by side where there is room, and else the timeline on top.
func (m *model) layout() layout {
	height := max(m.height-3, 0)
	l := layout{detail: pane{0, 2, m.width, height}, stacked: m.width < 120}
	switch {
	case m.zoom:
		return l
	case l.stacked:
		l.timeline = pane{0, 2, m.width, min(height/2, max(len(m.steps), 1))}
		l.detail.height -= l.timeline.height
	default:
		l.timeline = pane{0, 2, m.width * 45 / 100, height}
		if m.talk {
			l.timeline.width = m.width / 3
		}
		l.detail.width -= l.timeline.width + 1
	}
	if m.talk {
		l.talk = pane{width: l.detail.width / 2, height: l.detail.height}
		l.detail.width -= l.talk.width + 1
	}
	return l
}

func (m *model) View() tea.View {
	var body []string
	l := m.layout()
	if m.popup != nil {
		body = m.popup.view(m.width, m.height-3)
	} else {
		body = m.detailView(l.detail)
		if l.talk.width > 0 {
			body = beside(m.conversation(l.talk), body)
		}
		if l.stacked {
			body = append(m.timeline(l.timeline), body...)
		} else if !m.zoom {
			body = beside(m.timeline(l.timeline), body)
		}
	}
	// The header comes last, since it shows the cost that the detail works out.
	return m.view(slices.Concat([]string{m.header(), m.progress()}, body, []string{m.footer()}))
}

func (m *model) digits() int { return len(strconv.Itoa(m.doc.Len())) }

func (m *model) header() string {
	facts := []string{fmt.Sprintf("%s/%s", show.Number(m.current()+1), show.Number(m.doc.Len()))}
	if n := m.summary.Errors(); n > 0 {
		facts = append(facts, red.Render(show.Count(n, "error")))
	}
	if n := m.summary.SkippedLines; n > 0 {
		facts = append(facts, yellow.Render(show.Count(n, "line")+" skipped"))
	}
	if spent := m.detail.spent; m.summary.CostUSD != nil && spent != nil && *spent != *m.summary.CostUSD {
		facts = append(facts, show.Money(spent)+" of "+show.Money(m.summary.CostUSD))
	} else if m.summary.CostUSD != nil {
		facts = append(facts, show.Money(m.summary.CostUSD))
	}
	if m.live {
		facts = append(facts, green.Render("● live"))
	}
	right := strings.Join(facts, dim.Render(" · "))
	title := tail(term.Line(m.doc.Title), max(m.width-ansi.StringWidth(right)-len(m.summary.Format)-5, 8))
	return between(bold.Render(title)+"  "+dim.Render(m.summary.Format), right, m.width)
}

// progress is a bar for the place in the timeline. As a heat map, each cell shows the
// density of tool calls in its share of the steps, in red if one failed.
func (m *model) progress() string {
	rows := m.rows()
	if len(rows) == 0 || m.width == 0 {
		return rule("", m.width)
	}
	if !m.heatMap {
		done := (m.cursor.at + 1) * m.width / len(rows)
		return cyan.Render(strings.Repeat("━", done)) + dim.Render(strings.Repeat("─", m.width-done))
	}
	var bar strings.Builder
	for cell := range m.width {
		from := cell * len(rows) / m.width
		to := max((cell+1)*len(rows)/m.width, from+1)
		style := yellow
		if m.cursor.at >= from && m.cursor.at < to {
			style = cyan
		} else if slices.ContainsFunc(rows[from:to], func(i int) bool { return m.doc.Head(i).Error }) {
			style = red
		}
		bar.WriteString(style.Render(m.heat(rows[max(min(from, to-3), 0):min(max(to, from+3), len(rows))])))
	}
	return bar.String()
}

func (m *model) heat(steps []int) string {
	tools := 0
	for _, i := range steps {
		if kind := m.doc.Head(i).Kind; kind == transcript.ToolCall || kind == transcript.ToolResult {
			tools++
		}
	}
	return string([]rune("▁▂▃▄▅▆▇█")[tools*7/len(steps)])
}

func (m *model) footer() string {
	switch {
	case m.prompt != nil:
		return m.prompt.view(m.width)
	case m.message != "":
		return yellow.Render(term.Line(m.message))
	case m.popup != nil && m.popup.steps != nil:
		return dim.Render("j/k move  Enter go  Esc close")
	case m.popup != nil:
		return dim.Render("j/k scroll  Esc close")
	}
	var states []string
	for name, s := range []*scan{&m.filter, &m.search} {
		if s.query == "" {
			continue
		}
		prefix := [...]string{"filter ", "/"}[name]
		state := fmt.Sprintf("%s%s: %s", prefix, term.Line(string(s.query)), show.Count(len(s.hits), "step"))
		if s.busy(m.steps) {
			state += fmt.Sprintf(" (%d%%)", 100*s.done/len(m.steps))
		}
		states = append(states, cyan.Render(state))
	}
	if m.cursor.count > 0 {
		states = append(states, strconv.Itoa(m.cursor.count))
	}
	if m.zoom {
		states = append(states, dim.Render("j/k scroll  Enter back"))
	} else if states == nil {
		states = append(states, dim.Render("j/k move  Enter zoom  / search  f filter  e error  a note"))
	}
	return between(strings.Join(states, "  "), dim.Render("? keys  q quit"), m.width)
}
