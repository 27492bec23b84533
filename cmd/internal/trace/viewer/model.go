package viewer

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/providers/transcript"
)

// Options say how the viewer starts.
type Options struct {
	// Live follows the files as they grow.
	Live bool
	// Step is the number of the step to start on, or zero.
	Step int
}

// PollEvery is how often a live transcript is looked at.
const PollEvery = 300 * time.Millisecond

// View shows doc until the user quits.
func View(ctx context.Context, doc show.Document, options Options) error {
	return run(ctx, newModel(doc, options))
}

type model struct {
	screen
	doc     show.Document
	live    bool
	summary transcript.Summary
	notes   map[int]string
	marks   map[string]int
	briefs  map[int]transcript.Step

	// steps are those of the slice, in order.
	steps          []int
	cursor         cursor
	filter, search scan
	// seeking is the direction in which a search has yet to land, or zero.
	seeking int
	// anchor is the step to return to once the filter has reached it, or -1.
	anchor   int
	scanning bool

	detail              detail
	zoom, talk, heatMap bool
	popup               *popup
	prompt              *prompt
	// prefix is "m" or "'" while the name of a mark is awaited.
	prefix  string
	message string

	// list, if set, is where closing goes back to.
	list   *picker
	closed bool
}

type (
	// pollMsg names its viewer, since a tick can outlive one that was opened from a list.
	pollMsg struct{ to *model }
	scanMsg struct{}
)

func newModel(doc show.Document, options Options) *model {
	m := &model{doc: doc, live: options.Live, marks: map[string]int{}, anchor: -1}
	m.load()
	if options.Step > 0 {
		m.goTo(options.Step - 1)
	} else if m.live {
		m.goTo(doc.Len())
	}
	return m
}

func (m *model) load() {
	m.summary = m.doc.Summary(m.doc.Price)
	m.steps = slices.Grow(m.steps[:0], m.doc.Len())
	m.detail.lines = nil
	for i := range m.doc.Heads() {
		m.steps = append(m.steps, i)
	}
	m.briefs = map[int]transcript.Step{}
	var err error
	m.notes, err = m.doc.Notes.Load(m.doc.Transcript)
	m.report(err)
}

func (m *model) report(err error) {
	if err != nil {
		m.message = err.Error()
	}
}

// rows are the steps that the timeline lists.
func (m *model) rows() []int {
	if m.filter.query != "" {
		return m.filter.hits
	}
	return m.steps
}

// current is the selected step, or -1.
func (m *model) current() int {
	if rows := m.rows(); m.cursor.at < len(rows) {
		return rows[m.cursor.at]
	}
	return -1
}

// goTo selects step i, or the nearest after it.
func (m *model) goTo(i int) {
	m.cursor.at, _ = slices.BinarySearch(m.rows(), i)
	m.cursor.move(0, len(m.rows()))
}

// reveal is goTo, dropping a filter that hides the step.
func (m *model) reveal(i int) {
	if _, listed := slices.BinarySearch(m.rows(), i); !listed {
		m.filter = scan{}
	}
	m.goTo(i)
}

func (m *model) Init() tea.Cmd { return m.poll() }

func (m *model) poll() tea.Cmd {
	if !m.live {
		return nil
	}
	return tea.Tick(PollEvery, func(time.Time) tea.Msg { return pollMsg{m} })
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.screen = screen{msg.Width, msg.Height}
	case tea.KeyPressMsg:
		m.message = ""
		m.anchor = -1
		cmd = m.key(msg)
		if m.closed && m.list != nil {
			m.list.screen = m.screen
			return m.list, nil
		} else if m.closed {
			return m, tea.Quit
		}
	case tea.PasteMsg:
		if m.prompt != nil {
			m.prompt.insert(msg.Content)
		}
	case tea.MouseClickMsg:
		if at := m.layout().timeline; m.popup == nil && at.holds(msg.X, msg.Y) {
			m.cursor.click(msg.Y-at.y, len(m.rows()))
		}
	case tea.MouseWheelMsg:
		switch {
		case m.popup != nil:
			m.popup.cursor.move(wheel(msg), len(m.popup.lines))
		case m.layout().timeline.holds(msg.X, msg.Y):
			m.cursor.move(wheel(msg), len(m.rows()))
		default:
			m.detail.scroll += 3 * wheel(msg)
		}
	case pollMsg:
		if msg.to == m {
			m.refresh()
			cmd = m.poll()
		}
	case scanMsg:
		m.scanning = false
	}
	return m, tea.Batch(cmd, m.advance())
}

// refresh reads what is new. A cursor on the last step stays on the last.
func (m *model) refresh() {
	at := m.current()
	following := m.cursor.at >= len(m.rows())-1 && m.prompt == nil && !m.zoom
	var last transcript.Part
	if m.doc.Len() > 0 {
		last = m.doc.Part(m.doc.Len() - 1)
	}
	changed, err := m.doc.Refresh()
	m.report(err)
	if !changed {
		return
	}
	m.load()
	if m.doc.Len() < last.To || last.To > 0 && m.doc.Part(last.From).From != last.From {
		// Steps came or went before the end, so what was found has other numbers now.
		m.filter, m.search = scan{query: m.filter.query}, scan{query: m.search.query}
	}
	m.anchor = max(at, 0)
	if following {
		m.anchor = m.doc.Len()
	}
	m.goTo(m.anchor)
}
