// Package live shows runs while they go on: on a terminal, as plain lines, or as their logs.
package live

import (
	"slices"
	"sync"

	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/run/view"
)

// Board holds the views of the runs that are drawn. It is safe for concurrent use.
type Board struct {
	store store.Store

	mu    sync.Mutex
	runs  []*shownRun
	notes []string
}

type shownRun struct {
	view.Run
	// rows are laid out when they are first drawn, so that a short run never pays for that.
	rows []row
}

// NewBoard returns an empty board that finds logs in s.
func NewBoard(s store.Store) *Board { return &Board{store: s} }

// Add gives a run its place, and returns the observer that keeps it current.
func (b *Board) Add() func(*state.Run, state.Signal, state.Transition) {
	r := &shownRun{}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.runs = append(b.runs, r)
	return func(run *state.Run, sig state.Signal, t state.Transition) {
		b.mu.Lock()
		defer b.mu.Unlock()
		replaced := r.Update(run, sig, t)
		if replaced {
			r.rows = nil
		}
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
