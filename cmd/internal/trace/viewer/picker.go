package viewer

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/cmd/internal/trace/show"
)

// List is a table of transcripts to choose from.
type List struct {
	Title string
	// Rows start with the heading. The last cell of each is the path.
	Rows [][]string
	// Open opens the transcript of a row, counted from zero after the heading.
	Open func(row int) (show.Document, error)
	// Resort, if set, returns the same list in its next order.
	Resort func() List
}

// Pick lets the user open transcripts from a list, and come back to it.
func Pick(ctx context.Context, list List, options Options) error {
	p := &picker{options: options}
	p.set(list)
	return run(ctx, p)
}

type picker struct {
	screen
	list    List
	lines   []string
	options Options
	cursor  cursor
	message string
}

func (p *picker) set(list List) {
	p.list = list
	p.lines = strings.Split(strings.TrimRight(show.Table(list.Rows), "\n"), "\n")
}

func (*picker) Init() tea.Cmd { return nil }

func (p *picker) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	rows := len(p.lines) - 1
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.screen = screen{msg.Width, msg.Height}
	case tea.MouseClickMsg:
		p.cursor.click(msg.Y-2, rows)
	case tea.MouseWheelMsg:
		p.cursor.move(wheel(msg), rows)
	case tea.KeyPressMsg:
		p.message = ""
		key := msg.String()
		switch {
		case p.cursor.key(key, rows):
		case key == "q" || key == "esc" || key == "ctrl+c":
			return p, tea.Quit
		case key == "s" && p.list.Resort != nil:
			p.set(p.list.Resort())
			p.cursor = cursor{}
		case key == "enter" && rows > 0:
			doc, err := p.list.Open(p.cursor.at)
			if err != nil {
				p.message = err.Error()
				break
			}
			m := newModel(doc, p.options)
			m.screen = p.screen
			m.list = p
			return m, m.Init()
		}
	}
	return p, nil
}

// line drops the columns that do not fit, with no ellipsis where only padding is cut.
func (p *picker) line(n int) string {
	if cut := ansi.Truncate(p.lines[n], p.width+1, ""); strings.HasSuffix(cut, "  ") {
		return strings.TrimRight(cut, " ")
	}
	return p.lines[n]
}

func (p *picker) View() tea.View {
	lines := []string{bold.Render(term.Line(p.list.Title)), dim.Render(p.line(0))}
	from, to := p.cursor.window(len(p.lines)-1, p.height-4)
	for row := from; row < to; row++ {
		line := p.line(row + 1)
		if row == p.cursor.at {
			lines = append(lines, selected.Render(fit(line, p.width)))
		} else {
			lines = append(lines, line)
		}
	}
	footer := dim.Render("j/k move  Enter open  q quit")
	if p.message != "" {
		footer = yellow.Render(term.Line(p.message))
	} else if p.list.Resort != nil {
		footer += dim.Render("  s sort")
	}
	path := ""
	if row := p.cursor.at + 1; row < len(p.list.Rows) {
		path = tail(term.Line(p.list.Rows[row][len(p.list.Rows[row])-1]), p.width)
	}
	return p.view(append(fill(lines, p.width, p.height-2), cyan.Render(path), footer))
}
