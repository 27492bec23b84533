package viewer

import (
	"fmt"
	"strings"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/cmd/internal/trace/show"
)

// popup covers the panes with a text, or with a list of steps to go to.
type popup struct {
	title  string
	lines  []string
	steps  []int
	cursor cursor
}

const help = `j k ↓ ↑      next, previous step        /  n N   search; next, previous match
d u PgDn     ten steps                  f        filter the timeline
g G          first, last step                    (also is:error, is:user, ...)
3j  42G      a count before a key       e E      next, previous error
:42 :@1h30m  go to a step, a time       p        from a call to its result
mx  'x       set mark x, go to it       b        list the forks

J K Space    scroll the detail          a        write a note on the step
Enter        the detail, full screen    A        list the notes
Tab          the conversation pane      y        copy the step's text
h            heat map of tool calls     s        tokens, cost and tools
Esc          clear search and filter    q        quit

Click a step to select it. The wheel scrolls the pane under it.

→ call   ← result   ✗ error   ‖ calls made at once   │ sub-agent
↳ fork   ✎ note     • match`

func helpPopup() *popup { return &popup{title: "Keys", lines: strings.Split(help, "\n")} }

func (m *model) statsPopup() *popup {
	return &popup{title: "Statistics", lines: strings.Split(strings.TrimSpace(show.Summary(m.summary)), "\n")}
}

func (m *model) listPopup(title, none string, keep func(int) bool) *popup {
	p := &popup{title: title}
	for _, i := range m.steps {
		if !keep(i) {
			continue
		}
		step := read(m.doc, i)
		line := stepLine(step, true)
		if note := m.notes[i]; note != "" {
			line = fit(show.Label(step), 10) + " ✎ " + term.Line(note)
		}
		p.steps = append(p.steps, i)
		p.lines = append(p.lines, fmt.Sprintf("%*d %s", m.digits(), i+1, line))
	}
	if p.steps == nil {
		m.message = none
		return nil
	}
	return p
}

func (m *model) popupKey(key string) {
	if p := m.popup; !p.cursor.key(key, len(p.lines)) {
		m.popup = nil
		if key == "enter" && p.steps != nil {
			m.reveal(p.steps[p.cursor.at])
		}
	}
}

func (p *popup) view(width, height int) []string {
	lines := []string{rule(bold.Render(p.title), width)}
	from, to := p.cursor.window(len(p.lines), height-1)
	if p.steps == nil {
		p.cursor.move(0, len(p.lines)-height+2)
		from, to = p.cursor.at, len(p.lines)
	}
	for row := from; row < to; row++ {
		line := " " + p.lines[row]
		if p.steps != nil && row == p.cursor.at {
			lines = append(lines, selected.Render(fit(line, width)))
		} else {
			lines = append(lines, line)
		}
	}
	return fill(lines, width, height)
}
