// Package viewer shows transcripts in the terminal: one, two side by side, or a list to pick from.
package viewer

import (
	"context"
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/providers/transcript"
)

func run(ctx context.Context, model tea.Model) error {
	_, err := tea.NewProgram(model, tea.WithContext(ctx), tea.WithoutSignalHandler()).Run()
	if errors.Is(err, tea.ErrProgramKilled) && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// screen is the size of the terminal.
type screen struct{ width, height int }

func (s screen) view(lines []string) tea.View {
	view := tea.NewView(strings.Join(fill(lines, s.width, s.height), "\n"))
	view.AltScreen = true
	view.MouseMode = tea.MouseModeCellMotion
	return view
}

// The terminal's own sixteen colours suit both light and dark themes.
var (
	plain    = lipgloss.NewStyle()
	dim      = plain.Faint(true)
	bold     = plain.Bold(true)
	selected = plain.Reverse(true)
	red      = plain.Foreground(lipgloss.Red)
	green    = plain.Foreground(lipgloss.Green)
	yellow   = plain.Foreground(lipgloss.Yellow)
	cyan     = plain.Foreground(lipgloss.Cyan)
	magenta  = plain.Foreground(lipgloss.Magenta)
	found    = yellow.Reverse(true)
)

func styleOf(step transcript.Step) lipgloss.Style {
	if step.Error {
		return red
	}
	switch step.Kind {
	case transcript.User:
		return cyan
	case transcript.Assistant:
		return green
	case transcript.ToolCall:
		return yellow
	case transcript.Thinking, transcript.Compaction:
		return magenta
	}
	return dim
}

// fit cuts or pads s to exactly width cells.
func fit(s string, width int) string {
	if width <= 0 {
		return ""
	}
	if ansi.StringWidth(s) > width {
		s = ansi.Truncate(s, width, "…")
	}
	return s + strings.Repeat(" ", max(width-ansi.StringWidth(s), 0))
}

// fill makes a block of exactly width by height.
func fill(lines []string, width, height int) []string {
	block := make([]string, max(height, 0))
	for i := range block {
		if i < len(lines) {
			block[i] = lines[i]
		}
		block[i] = fit(block[i], width)
	}
	return block
}

// beside joins blocks of one height, with a line between them.
func beside(left, right []string) []string {
	for i := range left {
		left[i] += dim.Render("│") + right[i]
	}
	return left
}

// between puts left and right at the two ends of a line. Left gives way.
func between(left, right string, width int) string {
	return fit(left, width-ansi.StringWidth(right)-1) + " " + right
}

// tail shortens a path from the left, since its end says most.
func tail(s string, width int) string {
	if over := ansi.StringWidth(s) - width; over > 0 {
		return ansi.TruncateLeft(s, over+1, "…")
	}
	return s
}

func rule(title string, width int) string {
	if title != "" {
		title = " " + title + " "
	}
	return dim.Render("─") + title + dim.Render(strings.Repeat("─", max(width-1-ansi.StringWidth(title), 0)))
}

// maxShown bounds the text that is laid out for one step, so that a huge one cannot stall the screen.
const maxShown = 256 << 10

// wrap lays out untrusted text.
func wrap(text string, width int) []string {
	rest := max(len(text)-maxShown, 0)
	text = strings.ReplaceAll(term.Text(strings.TrimRight(text[:len(text)-rest], "\n")), "\t", "    ")
	lines := strings.Split(ansi.Wrap(text, max(width, 2), ""), "\n")
	if rest > 0 {
		lines = append(lines, dim.Render("… "+show.Count(rest, "more byte")+": y copies all, --export shows all"))
	}
	return lines
}

// read returns a step, with the cause as its text if the file no longer has it.
func read(doc show.Document, i int) transcript.Step {
	step, err := doc.Step(i)
	if err != nil {
		step.Text = err.Error()
	}
	return step
}

// stepLine is a step's label and summary. A plain line has no colour, so that it can be highlighted whole.
func stepLine(step transcript.Step, isPlain bool) string {
	label := show.Marks(step) + show.Label(step)
	summary := term.Line(step.Summary())
	label = fit(label, max(ansi.StringWidth(label), 10))
	if isPlain {
		return label + " " + summary
	}
	if kind := step.Kind; kind != transcript.User && kind != transcript.Assistant && kind != transcript.ToolCall {
		summary = dim.Render(summary)
	}
	return styleOf(step).Render(label) + " " + summary
}
