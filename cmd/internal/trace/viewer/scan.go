package viewer

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"phax.dev/phax/cmd/internal/trace/show"
)

// timeSlice is how long a search may hold up the screen. A long one goes on between key presses.
const timeSlice = 30 * time.Millisecond

// scan is a filter or a search, as far as it has got.
type scan struct {
	query show.Query
	hits  []int
	// done counts the steps that were looked at.
	done int
}

func (s *scan) busy(steps []int) bool { return s.query != "" && s.done < len(steps) }

func (m *model) advance() tea.Cmd {
	if m.scanning {
		return nil
	}
	deadline := time.Now().Add(timeSlice)
	for _, s := range []*scan{&m.filter, &m.search} {
		for ; s.busy(m.steps) && time.Now().Before(deadline); s.done++ {
			i := m.steps[s.done]
			hit, err := s.query.Matches(m.doc.Transcript, i)
			m.report(err)
			if hit || strings.Contains(strings.ToLower(m.notes[i]), strings.ToLower(string(s.query))) {
				s.hits = append(s.hits, i)
			}
		}
	}
	if m.anchor >= 0 {
		m.goTo(m.anchor)
		if !m.filter.busy(m.steps) {
			m.anchor = -1
		}
	}
	m.seek()
	m.scanning = m.filter.busy(m.steps) || m.search.busy(m.steps)
	if !m.scanning {
		return nil
	}
	return func() tea.Msg { return scanMsg{} }
}

// seek moves to the next match, as soon as the scan has found it.
func (m *model) seek() {
	rows := m.rows()
	isHit := func(i int) bool { _, hit := slices.BinarySearch(m.search.hits, i); return hit }
	if m.seeking == 0 || m.filter.busy(m.steps) {
		return
	}
	for n := range rows {
		row := (m.cursor.at + (n+1)*m.seeking + len(rows)) % len(rows)
		if m.search.busy(m.steps) && rows[row] >= m.steps[m.search.done] {
			return
		}
		if isHit(rows[row]) {
			m.cursor.at = row
			m.seeking = 0
			return
		}
	}
	m.message = "No step matches " + string(m.search.query)
	m.seeking = 0
}
