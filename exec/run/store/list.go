package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/run/state"
)

// Damaged is the state that a list gives to a run whose journal cannot be read.
const Damaged state.RunState = "damaged"

// List returns the runs, or the archived ones, the latest first.
func (s Store) List(archived bool) []Summary {
	folder := filepath.Join(s.Dir, "runs")
	if archived {
		folder = filepath.Join(s.Dir, "archive")
	}
	entries, _ := os.ReadDir(folder)
	summaries := iter.Map(entries, func(e *os.DirEntry) Summary {
		name, _, _ := strings.Cut((*e).Name(), "@")
		dir := filepath.Join(folder, (*e).Name())
		summary, current := readSummary(dir)
		switch {
		case archived:
			summary.Name = name
			summary.State = state.Archived
		case current:
		case !s.Has(name):
			// A crash before the first event leaves a folder but no run.
			return Summary{}
		default:
			run, err := s.Read(name)
			if err != nil {
				return Summary{Version: Version, Name: name, State: Damaged, Error: err.Error()}
			}
			summary = summarize(run)
		}
		summary.JournalBytes = 0
		return summary
	})
	summaries = slices.DeleteFunc(summaries, func(s Summary) bool { return s.Name == "" })
	slices.SortStableFunc(summaries, func(a, b Summary) int { return b.Updated.Compare(a.Updated) })
	return summaries
}

// readSummary reads run-status.json, and reports whether it is the journal's last word.
func readSummary(dir string) (summary Summary, current bool) {
	path := filepath.Join(dir, runStatusName)
	text, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(text, &summary) != nil || stored.RunStatus.Check(text) != nil {
		return Summary{}, false
	}
	status, statusErr := os.Stat(path)
	journal, journalErr := os.Stat(filepath.Join(dir, journalName))
	return summary, statusErr == nil && journalErr == nil && !summary.State.Live() &&
		journal.Size() == summary.JournalBytes && !journal.ModTime().After(status.ModTime())
}
