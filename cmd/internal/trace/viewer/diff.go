package viewer

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/providers/transcript"
)

// Diff shows two transcripts side by side, with like steps on one row.
func Diff(ctx context.Context, a, b show.Document) error { return run(ctx, newDiff(a, b)) }

type diff struct {
	screen
	docs [2]show.Document
	// rows hold a step of each transcript.
	rows   []pair
	cursor cursor
	scroll int
	// seeking is the direction in which the next difference is being looked for.
	seeking int
	stats   *popup
}

func newDiff(a, b show.Document) *diff {
	type shape struct {
		kind transcript.Kind
		tool string
	}
	d := &diff{docs: [2]show.Document{a, b}}
	ids := map[shape]int{}
	var steps, shapes [2][]int
	for side, doc := range d.docs {
		for i, head := range doc.Heads() {
			key := shape{head.Kind, head.Tool}
			if ids[key] == 0 {
				ids[key] = len(ids) + 1
			}
			steps[side] = append(steps[side], i)
			shapes[side] = append(shapes[side], ids[key])
		}
	}
	d.rows = align(shapes[0], shapes[1])
	for n, row := range d.rows {
		for side, at := range row {
			if at >= 0 {
				d.rows[n][side] = steps[side][at]
			}
		}
	}
	return d
}

// compare reads a row, and returns "=", "≠", or "-" or "+" for a step that only one side has.
func (d *diff) compare(row pair) (steps [2]transcript.Step, mark string) {
	for side, i := range row {
		if i >= 0 {
			steps[side] = read(d.docs[side], i)
		}
	}
	switch {
	case row[1] < 0:
		return steps, "-"
	case row[0] < 0:
		return steps, "+"
	case sameContent(steps[0], steps[1]):
		return steps, "="
	}
	return steps, "≠"
}

func (*diff) Init() tea.Cmd { return nil }

func (d *diff) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	before := d.cursor.at
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		d.screen = screen{msg.Width, msg.Height}
	case tea.MouseClickMsg:
		if msg.Y <= d.listHeight() {
			d.cursor.click(msg.Y-1, len(d.rows))
		}
	case tea.MouseWheelMsg:
		if msg.Y <= d.listHeight() {
			d.cursor.move(wheel(msg), len(d.rows))
		} else {
			d.scroll += 3 * wheel(msg)
		}
	case tea.KeyPressMsg:
		if d.key(msg.String()) {
			return d, tea.Quit
		}
	}
	cmd := d.seek()
	if d.cursor.at != before {
		d.scroll = 0
	}
	return d, cmd
}

func (d *diff) key(key string) (quit bool) {
	d.seeking = 0
	switch {
	case d.stats != nil && key != "ctrl+c":
		if !d.stats.cursor.key(key, len(d.stats.lines)) {
			d.stats = nil
		}
	case d.cursor.key(key, len(d.rows)):
	case key == "n" || key == "N":
		d.seeking = direction(key)
	case key == "J":
		d.scroll++
	case key == "K":
		d.scroll--
	case key == "s":
		a, b := d.docs[0], d.docs[1]
		table := show.Comparison([2]string{"LEFT", "RIGHT"}, a.Summary(a.Price), b.Summary(b.Price))
		d.stats = &popup{title: "Statistics", lines: strings.Split(strings.TrimRight(table, "\n"), "\n")}
	default:
		return key == "q" || key == "esc" || key == "ctrl+c"
	}
	return false
}

func (d *diff) seek() tea.Cmd {
	for deadline := time.Now().Add(timeSlice); d.seeking != 0; {
		if time.Now().After(deadline) {
			return func() tea.Msg { return scanMsg{} }
		}
		before := d.cursor.at
		d.cursor.move(d.seeking, len(d.rows))
		if d.cursor.at == before {
			d.seeking = 0
		} else if _, mark := d.compare(d.rows[d.cursor.at]); mark != "=" {
			d.seeking = 0
		}
	}
	return nil
}

func (d *diff) listHeight() int { return min((d.height-2)*3/5, len(d.rows)) }

func (d *diff) View() tea.View {
	if d.stats != nil {
		return d.view(append(d.stats.view(d.width, d.height-1), dim.Render("j/k scroll  Esc close")))
	}
	half := (d.width - 3) / 2
	title := func(side int) string { return fit(bold.Render(tail(term.Line(d.docs[side].Title), half)), half) }
	lines := []string{title(0) + "   " + title(1)}
	digits := len(strconv.Itoa(max(d.docs[0].Len(), d.docs[1].Len())))
	from, to := d.cursor.window(len(d.rows), d.listHeight())
	var bodies [2][]string
	for n := from; n < to; n++ {
		steps, mark := d.compare(d.rows[n])
		var cells [2]string
		for side, i := range d.rows[n] {
			if i >= 0 {
				cells[side] = fmt.Sprintf("%*d %s", digits, i+1, stepLine(steps[side], n == d.cursor.at))
			}
			if i >= 0 && n == d.cursor.at {
				bodies[side] = wrap(show.Body(steps[side]), half)
			}
		}
		if n == d.cursor.at {
			lines = append(lines, selected.Render(fit(cells[0], half)+" "+mark+" "+fit(cells[1], half)))
		} else {
			lines = append(lines, fit(cells[0], half)+" "+styleMark(mark)+" "+cells[1])
		}
	}
	lines = append(lines, rule("", d.width))
	room := d.height - len(lines) - 1
	d.scroll = max(min(d.scroll, max(len(bodies[0]), len(bodies[1]))-room), 0)
	var blocks [2][]string
	for side, body := range bodies {
		from := min(d.scroll, len(body))
		to := max(min(d.scroll+room, len(body)), from)
		shown := slices.Clone(body[from:to])
		for n, line := range shown {
			if !slices.Contains(bodies[1-side], line) {
				shown[n] = [...]func(...string) string{red.Render, green.Render}[side](line)
			}
			shown[n] = strings.Repeat(" ", side) + shown[n]
		}
		blocks[side] = fill(shown, half+1, room)
	}
	place := fmt.Sprintf("%s/%s", show.Number(min(d.cursor.at+1, len(d.rows))), show.Number(len(d.rows)))
	footer := between(dim.Render("j/k move  n/N next difference  J/K scroll  s stats  q quit"), place, d.width)
	return d.view(slices.Concat(lines, beside(blocks[0], blocks[1]), []string{footer}))
}

func styleMark(mark string) string {
	switch mark {
	case "-":
		return red.Render(mark)
	case "+":
		return green.Render(mark)
	case "≠":
		return yellow.Render(mark)
	}
	return dim.Render(mark)
}

// sameContent compares the texts first, which is cheaper than formatting them.
func sameContent(a, b transcript.Step) bool {
	return a.Error == b.Error && (a.Text == b.Text || show.Body(a) == show.Body(b))
}
