package live

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/state"
	"phax.dev/phax/exec/store"
)

// Follower reads the journal of a run that another process drives. It reads each line once.
type Follower struct {
	// Run is the state so far.
	Run *state.Run
	// Observe, if set, is shown each signal once it has been applied.
	Observe func(*state.Run, state.Signal, state.Transition)

	store  store.Store
	name   string
	offset int64
	file   os.FileInfo
}

// Follow returns a follower that has read nothing yet.
func Follow(s store.Store, name string) *Follower { return &Follower{store: s, name: name} }

// Poll reads what is new, and reports whether the run still goes on.
func (f *Follower) Poll() (going bool, err error) {
	// Asked first, so that the last words of a run that ends meanwhile are read.
	_, held := f.store.Holder(f.name)
	if err := f.read(); err != nil {
		// The store knows how to tell a person what is wrong with a journal.
		_, explained := f.store.Read(f.name)
		return false, cmp.Or(explained, err)
	}
	return held && f.Run.State.Live(), nil
}

// UntilStopped polls until the run stops, or until each, which is called after every poll, says that it has seen enough.
func (f *Follower) UntilStopped(ctx context.Context, each func() (enough bool, err error)) error {
	for {
		going, err := f.Poll()
		if err != nil {
			return err
		}
		if enough, err := each(); enough || !going || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(frameInterval / 2):
		}
	}
}

func (f *Follower) read() error {
	file, err := os.Open(filepath.Join(f.store.RunDir(f.name), "journal.jsonl"))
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
		f.Run, f.offset, f.file = state.New(), 0, info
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
		var entry struct{ Signal state.Signal }
		if err := json.Unmarshal(line, &entry); err != nil || entry.Signal.Event == nil {
			return fault.New(fault.Damaged, "the journal of %s cannot be read", f.name)
		}
		t := state.Reduce(f.Run, entry.Signal)
		f.Run.Apply(t)
		if f.offset += int64(len(line)); f.Observe != nil {
			f.Observe(f.Run, entry.Signal, t)
		}
	}
}
