package store

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

const name = "done"

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// finished returns the journal of a run with agents, a join and an approval.
func finished(t *testing.T) []byte {
	text, err := os.ReadFile("../../../testdata/stored/v1/runs/done/journal.jsonl")
	check(t, err)
	return text
}

func (s Store) journalPath() string { return filepath.Join(s.RunDir(name), journalName) }

// put leaves the store with one run, whose journal is text.
func (s Store) put(t rapid.TB, text []byte) {
	check(t, os.RemoveAll(s.RunDir(name)))
	check(t, os.MkdirAll(s.RunDir(name), 0o700))
	check(t, os.WriteFile(s.journalPath(), text, 0o600))
}

func signals(t rapid.TB, journal []byte) []state.Signal {
	var all []state.Signal
	for line := range bytes.Lines(journal) {
		e, err := readEntry(line)
		check(t, err)
		all = append(all, e.Signal)
	}
	return all
}

func sameRun(t rapid.TB, want, got *state.Run) {
	t.Helper()
	asJSON := func(run *state.Run) string {
		text, err := json.MarshalIndent(run, "", " ")
		check(t, err)
		return string(text)
	}
	if diff := cmp.Diff(asJSON(want), asJSON(got)); diff != "" {
		t.Fatalf("the runs differ:\n%s", diff)
	}
}

// A crash can cut a journal at any byte.
func TestARunGoesOnFromAnyCut(t *testing.T) {
	s, whole := Store{Dir: t.TempDir()}, finished(t)
	all := signals(t, whole)
	rapid.Check(t, func(t *rapid.T) {
		cut := whole[:rapid.IntRange(bytes.IndexByte(whole, '\n')+1, len(whole)).Draw(t, "cut")]
		s.put(t, cut)
		follower := s.Follow(name)
		check(t, follower.read())
		j, err := s.Open(name)
		check(t, err)
		defer j.Close()
		for _, sig := range all[bytes.Count(cut, []byte("\n")):] {
			_, err := j.Dispatch(sig)
			check(t, err)
		}
		history, err := s.History(name)
		check(t, err)
		if len(history) != len(all) || j.Run.State != state.ReviewOpen {
			t.Fatalf("the run is %s after %d of %d events", j.Run.State, len(history), len(all))
		}
		read, err := s.Read(name)
		check(t, err)
		sameRun(t, j.Run, read)
		check(t, follower.read())
		sameRun(t, j.Run, follower.Run)
	})
}

func TestALostOrMovedLineIsDamage(t *testing.T) {
	s, whole := Store{Dir: t.TempDir()}, finished(t)
	rapid.Check(t, func(t *rapid.T) {
		lines := slices.Collect(bytes.Lines(whole))
		i := rapid.IntRange(0, len(lines)-2).Draw(t, "line")
		switch rapid.SampledFrom([]string{"lose", "repeat", "swap", "tear"}).Draw(t, "damage") {
		case "lose":
			lines[i] = nil
		case "repeat":
			lines[i] = bytes.Repeat(lines[i], 2)
		case "swap":
			lines[i], lines[i+1] = lines[i+1], lines[i]
		case "tear":
			lines[i] = lines[i][:rapid.IntRange(1, len(lines[i])-1).Draw(t, "length")]
		}
		s.put(t, slices.Concat(lines...))
		if _, err := s.Read(name); err == nil || fault.From(err).Kind != fault.Damaged {
			t.Fatalf("the error is %v", err)
		}
		if listed := s.List(false); len(listed) != 1 || listed[0].State != Damaged {
			t.Fatalf("the list is %v", listed)
		}
	})
}

// After a crash at any event, the summary on disk may be older than the journal.
func TestTheListAlwaysAgreesWithTheJournal(t *testing.T) {
	s, all := Store{Dir: t.TempDir()}, signals(t, finished(t))
	for _, sig := range all {
		j, err := s.Lock(name)
		check(t, err)
		check(t, j.Load())
		_, err = j.Dispatch(sig)
		check(t, err)
		j.Close()
		run, err := s.Read(name)
		check(t, err)
		if diff := cmp.Diff([]Summary{summarize(run)}, s.List(false)); diff != "" || run.State.Live() {
			t.Fatalf("after %s the run is %s:\n%s", state.Name(sig.Event), run.State, diff)
		}
	}
}

func TestAnEventThatBreaksTheSchemaIsNotStored(t *testing.T) {
	s, whole := Store{Dir: t.TempDir()}, finished(t)
	all := signals(t, whole)
	i := slices.IndexFunc(all, func(sig state.Signal) bool { return state.Name(sig.Event) == "CallFinished" })
	s.put(t, slices.Concat(slices.Collect(bytes.Lines(whole))[:i]...))
	j, err := s.Open(name)
	check(t, err)
	defer j.Close()
	bad := all[i]
	bad.Event = state.CallFinished{Usage: providers.Usage{CostUSD: -7}}
	if _, err := j.Dispatch(bad); err == nil || !strings.Contains(err.Error(), "costUSD") {
		t.Errorf("the error is %v", err)
	}
	read, err := s.Read(name)
	check(t, err)
	sameRun(t, j.Run, read)
}

func TestAWordToABusyRunWaitsInItsInbox(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	s.put(t, finished(t))
	j, err := s.Open(name)
	check(t, err)
	defer j.Close()
	// Only a person's events may come that way.
	for _, event := range []state.Event{state.Answered{Text: "Yes."}, state.RunArchived{}, state.Approved{}} {
		if live, err := s.Tell(name, state.Signal{Node: "left", Event: event}); !live || err != nil {
			t.Fatalf("live is %v, with %v", live, err)
		}
	}
	var got []state.Event
	for range 2 {
		check(t, j.Collect(func(sig state.Signal) error {
			got = append(got, sig.Event)
			return nil
		}))
	}
	if diff := cmp.Diff([]state.Event{state.Answered{Text: "Yes."}, state.Approved{}}, got); diff != "" {
		t.Error(diff)
	}
}
