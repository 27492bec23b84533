package viewer

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"phax.dev/phax/cmd/internal/term"
)

// prompt is a line being typed. The textinput package is not used, since importing it
// makes every start of phax search PATH for a clipboard tool.
type prompt struct {
	label  string
	text   []rune
	at     int
	submit func(string)
}

func (m *model) ask(label, text string, submit func(string)) {
	m.prompt = &prompt{label: label, submit: submit}
	m.prompt.insert(text)
}

func (p *prompt) insert(text string) {
	typed := []rune(term.Text(strings.NewReplacer("\n", " ", "\t", " ").Replace(text)))
	p.text = slices.Insert(p.text, p.at, typed...)
	p.at += len(typed)
}

// key edits the line, and reports whether the prompt is over.
func (p *prompt) key(msg tea.KeyPressMsg) bool {
	cut := func(from, to int) {
		p.text = slices.Delete(p.text, from, to)
		p.at = from
	}
	switch msg.String() {
	case "enter":
		p.submit(strings.TrimSpace(string(p.text)))
		return true
	case "esc":
		return true
	case "left":
		p.at = max(p.at-1, 0)
	case "right":
		p.at = min(p.at+1, len(p.text))
	case "home", "ctrl+a":
		p.at = 0
	case "end", "ctrl+e":
		p.at = len(p.text)
	case "backspace", "ctrl+h":
		cut(max(p.at-1, 0), p.at)
	case "delete":
		cut(p.at, min(p.at+1, len(p.text)))
	case "ctrl+u":
		cut(0, p.at)
	default:
		p.insert(msg.Text)
	}
	return false
}

func (p *prompt) view(width int) string {
	before := tail(string(p.text[:p.at]), max(width-len(p.label)-2, 1))
	after := append(slices.Clone(p.text[p.at:]), ' ')
	return bold.Render(p.label) + before + selected.Render(string(after[0])) + string(after[1:])
}
