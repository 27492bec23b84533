package viewer

import (
	"slices"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"phax.dev/phax/cmd/internal/trace/show"
)

func (m *model) key(msg tea.KeyPressMsg) tea.Cmd {
	key := msg.String()
	count := m.cursor.count
	m.seeking = 0
	switch {
	case key == "ctrl+c":
		return tea.Quit
	case m.prompt != nil:
		if m.prompt.key(msg) {
			m.prompt = nil
		}
	case m.popup != nil:
		m.popupKey(key)
	case m.prefix != "":
		m.mark(msg.Text)
	case m.zoom && m.detail.key(key, m.height):
	case m.cursor.key(key, len(m.rows())):
		if count > 0 && m.cursor.count == 0 && (key == "G" || key == "g") {
			m.reveal(count - 1) // the number is the one that is shown, whatever the filter
		}
	default:
		return m.command(key)
	}
	return nil
}

func (m *model) command(key string) tea.Cmd {
	switch key {
	case "q", "esc":
		m.back(key == "q")
	case "?", "f1":
		m.popup = helpPopup()
	case "s":
		m.popup = m.statsPopup()
	case "A":
		m.popup = m.listPopup("Notes", "No notes yet: a adds one", func(i int) bool { return m.notes[i] != "" })
	case "b":
		m.popup = m.listPopup("Forks", "The conversation never forks", func(i int) bool { return m.doc.Head(i).Fork })
	case "h":
		m.heatMap = !m.heatMap
	case "tab":
		m.talk = !m.talk
	case "enter":
		m.zoom = !m.zoom
	case "J", "ctrl+e":
		m.detail.scroll++
	case "K", "ctrl+y":
		m.detail.scroll--
	case "space", "ctrl+d":
		m.detail.scroll += max(m.layout().detail.height-2, 1)
	case "ctrl+u":
		m.detail.scroll -= max(m.layout().detail.height-2, 1)
	case ":":
		m.ask("Go to step, or @time: ", "", m.jump)
	case "f":
		m.ask("Filter: ", string(m.filter.query), m.setFilter)
	case "/":
		m.ask("/", "", m.setSearch)
	case "n", "N":
		if m.search.query != "" {
			m.seeking = direction(key)
		}
	case "e", "E":
		m.nextError(direction(key))
	case "m", "'":
		m.prefix = key
	default:
		return m.stepCommand(key)
	}
	return nil
}

func direction(key string) int {
	if key == strings.ToUpper(key) {
		return -1
	}
	return 1
}

// stepCommand acts on the selected step.
func (m *model) stepCommand(key string) tea.Cmd {
	i := m.current()
	switch {
	case i < 0:
	case key == "p" && m.doc.Pair(i) >= 0:
		m.reveal(m.doc.Pair(i))
	case key == "y":
		m.message = "Sent step " + strconv.Itoa(i+1) + " to the terminal's clipboard"
		return tea.SetClipboard(read(m.doc, i).Text)
	case key == "a":
		m.askNote(i)
	}
	return nil
}

func (m *model) askNote(i int) {
	m.ask("Note: ", m.notes[i], func(text string) {
		err := m.doc.Notes.Set(m.doc.Transcript, i, text)
		m.report(err)
		if err == nil {
			m.notes[i] = text
			m.detail.lines = nil
		}
	})
}

// back undoes the latest mode, and closes the viewer when there is none.
func (m *model) back(quit bool) {
	switch {
	case m.zoom:
		m.zoom = false
	case !quit && m.search.query != "":
		m.setSearch("")
	case !quit && m.filter.query != "":
		m.setFilter("")
	default:
		m.closed = true
	}
}

func (m *model) setFilter(text string) {
	m.anchor = max(m.current(), 0)
	m.filter = scan{query: show.Query(text)}
	m.goTo(m.anchor)
}

func (m *model) setSearch(text string) {
	m.search = scan{query: show.Query(text)}
	m.detail.lines = nil
	if text != "" {
		m.seeking = 1
	}
}

func (m *model) nextError(direction int) {
	rows := m.rows()
	for n := range rows {
		if row := (m.cursor.at + (n+1)*direction + len(rows)) % len(rows); m.doc.Head(rows[row]).Error {
			m.cursor.at = row
			return
		}
	}
	m.message = "No errors"
}

func (m *model) mark(name string) {
	step, known := m.marks[name]
	switch {
	case name == "":
	case m.prefix == "m":
		m.marks[name] = m.current()
		m.message = "Set mark " + name
	case known:
		m.reveal(step)
	default:
		m.message = "No mark " + name
	}
	m.prefix = ""
}

func (m *model) jump(text string) {
	number, numberErr := strconv.Atoi(text)
	offset, timeErr := time.ParseDuration(strings.TrimPrefix(text, "@"))
	start := m.doc.Start()
	switch {
	case text == "":
	case numberErr == nil:
		m.reveal(number - 1)
	case timeErr != nil:
		m.message = "Give a step such as 42, or a time such as @1h30m"
	case start.IsZero():
		m.message = "This transcript has no times"
	default:
		row := slices.IndexFunc(m.rows(), func(i int) bool { return !m.doc.Head(i).Time.Before(start.Add(offset)) })
		m.cursor.at = row
		if row < 0 {
			m.goTo(m.doc.Len())
		}
	}
}
