package store

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/run/state"
)

const pollInterval = 100 * time.Millisecond

// Follower reads the journal of a run that another process drives. It reads each line once.
type Follower struct {
	// Run is the state so far.
	Run *state.Run
	// Observe, if set, is shown each signal once it has been applied.
	Observe func(*state.Run, state.Signal, state.Transition)

	store  Store
	name   string
	offset int64
	file   os.FileInfo
}

// Follow returns a follower that has read nothing yet.
func (s Store) Follow(name string) *Follower { return &Follower{store: s, name: name} }

// poll reads what is new, and reports whether the run still goes on.
func (f *Follower) poll() (going bool, err error) {
	// Asked first, so that the last words of a run that ends meanwhile are read.
	_, held := f.store.Holder(f.name)
	if err := f.read(); err != nil {
		// A replay knows how to tell a person what is wrong with a journal.
		_, explained := f.store.Read(f.name)
		return false, cmp.Or(explained, err)
	}
	return held && f.Run.State.Live(), nil
}

// UntilStopped polls until the run stops. It calls each after every poll, and ends early if that has seen enough.
func (f *Follower) UntilStopped(ctx context.Context, each func() (enough bool, err error)) error {
	for {
		going, err := f.poll()
		if err != nil {
			return err
		}
		if enough, err := each(); enough || !going || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

func (f *Follower) read() error {
	file, err := os.Open(filepath.Join(f.store.RunDir(f.name), journalName))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !os.SameFile(info, f.file) {
		// Running the plan again replaces the journal.
		f.Run = state.New()
		f.offset = 0
		f.file = info
	}
	lines := bufio.NewReader(io.NewSectionReader(file, f.offset, info.Size()-f.offset))
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) && f.offset > 0 {
			// The rest of a line that is being written comes with the next poll.
			return nil
		} else if err != nil {
			return err
		}
		whole, _ := f.store.unseal(line)
		e, err := readEntry(whole)
		if err != nil {
			return fault.New(fault.Damaged, "the journal of %s cannot be read", f.name)
		}
		t := state.Reduce(f.Run, e.Signal)
		f.Run.Apply(t)
		f.offset += int64(len(line))
		if f.Observe != nil {
			f.Observe(f.Run, e.Signal, t)
		}
	}
}

// CopyJournal returns a run's journal, damaged or not, less its sealed secrets. With edit, each event is
// replaced by what that returns, and a line that holds none by a note.
func (s Store) CopyJournal(name string, edit func(state.Event) state.Event) (string, error) {
	text, err := os.ReadFile(filepath.Join(s.RunDir(name), journalName))
	text = replaceSeals(text, func([]byte) []byte { return []byte(secret.Mask) })
	if err != nil || edit == nil {
		return string(text), err
	}
	var out strings.Builder
	for line := range bytes.Lines(text) {
		var e entry
		if err := json.Unmarshal(line, &e); err != nil || e.Signal.Event == nil {
			fmt.Fprintf(&out, "[a damaged line of %d bytes is left out: %v]\n", len(line), err)
			continue
		}
		e.Signal.Event = edit(e.Signal.Event)
		if err := json.NewEncoder(&out).Encode(e); err != nil {
			return "", err
		}
	}
	return out.String(), nil
}
