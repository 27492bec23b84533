// Package live shows runs while they go on: on a terminal, as plain lines, or as their logs.
package live

import (
	"slices"
	"sync"
	"time"

	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

// Board holds a copy of the runs' states for the view to draw. It is safe for concurrent use.
type Board struct {
	store store.Store

	mu    sync.Mutex
	runs  []*shownRun
	notes []string
}

type shownRun struct {
	state.Header
	nodes []state.Node
	// since is when the run was started or last resumed.
	since time.Time
	// progress is the news from the calls under way, which the state does not keep.
	progress map[string]state.CallProgressed
	// rows are laid out when they are first drawn, so that a short run never pays for that.
	rows []row
}

// NewBoard returns an empty board that finds logs in s.
func NewBoard(s store.Store) *Board { return &Board{store: s} }

// Add gives a run its place, and returns the observer that keeps it current.
func (b *Board) Add() func(*state.Run, state.Signal, state.Transition) {
	r := &shownRun{progress: map[string]state.CallProgressed{}}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.runs = append(b.runs, r)
	return func(run *state.Run, sig state.Signal, t state.Transition) {
		b.mu.Lock()
		defer b.mu.Unlock()
		r.observe(run, sig, t)
	}
}

func (r *shownRun) observe(run *state.Run, sig state.Signal, t state.Transition) {
	if news, ok := sig.Event.(state.CallProgressed); ok && t.Disposition == state.Ignored {
		progress := r.progress[sig.Node]
		if news.Activity != "" {
			progress.Activity = news.Activity
		}
		progress.CostUSD = max(progress.CostUSD, news.CostUSD)
		r.progress[sig.Node] = progress
	}
	if t.Disposition != state.Handled && r.nodes != nil {
		return
	}
	switch sig.Event.(type) {
	case state.RunStarted, state.RunResumed:
		r.nodes, r.rows, r.since = slices.Clone(run.Nodes), nil, run.Updated
	}
	r.Header = run.Header
	delete(r.progress, sig.Node)
	for _, n := range t.Nodes {
		r.nodes[run.Index(n.ID)] = n
	}
}

// Note keeps a line that would garble the view if it were printed.
func (b *Board) Note(line string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.notes = append(b.notes, line)
}

// Notes returns the lines that were kept.
func (b *Board) Notes() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.notes)
}
