package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
)

// entry is one line of a journal.
type entry struct {
	Version int `json:"version"`
	// Seq counts from 1, so that a lost line is noticed.
	Seq    int          `json:"seq"`
	Signal state.Signal `json:"signal"`
}

// readEntry decodes a line and holds it to its schema. After an error, Version is set if it could be read.
func readEntry(line []byte) (entry, error) {
	var e entry
	if err := json.Unmarshal(line, &e); err != nil {
		return e, err
	}
	return e, stored.JournalEntry.Check(line)
}

// position is where a journal's whole lines end.
type position struct {
	lines int
	bytes int64
	// lostSecret says that the plan or the config in those lines has a secret that cannot be decrypted.
	lostSecret bool
}

// replay rebuilds a run from the journal in dir. A last line with no newline
// was torn by a crash or a full disk: its event never took effect, and is left out.
func (s Store) replay(dir string, each func(state.Signal)) (*state.Run, position, error) {
	path := filepath.Join(dir, journalName)
	damaged := func(format string, args ...any) error {
		name := filepath.Base(dir)
		return fault.New(fault.Damaged, "the journal %s is damaged: %s", path, fmt.Sprintf(format, args...)).
			Then("phax archive %s --force, then run the plan again; finished phases are kept in git", name)
	}
	var end position
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, end, damaged("%v", err)
	}
	run := state.New()
	for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
		end.lines++
		end.bytes += int64(len(line))
		whole, lost := s.unseal(line)
		e, err := readEntry(whole)
		switch {
		case e.Version > Version:
			const tooNew = "the journal %s has format %d, from a newer phax"
			return nil, end, fault.New(fault.Damaged, tooNew, path, e.Version).Then("upgrade phax")
		case err != nil:
			return nil, end, damaged("line %d: %v", end.lines, err)
		case e.Seq != end.lines:
			return nil, end, damaged("line %d is out of sequence", end.lines)
		}
		t := state.Reduce(run, e.Signal)
		if t.Disposition != state.Handled {
			return nil, end, damaged("line %d: %s cannot happen there", end.lines, state.Name(e.Signal.Event))
		}
		run.Apply(t)
		switch e.Signal.Event.(type) {
		case state.RunStarted, state.GraphExtended:
			end.lostSecret = end.lostSecret || lost
		}
		if each != nil {
			each(e.Signal)
		}
	}
	if run.State == state.Created {
		return nil, end, damaged("it holds no event")
	}
	return run, end, nil
}
