package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/view"
)

const (
	runStatusName  = "run-status.json"
	nodeStatusName = "status.json"
)

// Summary is a run in one line: the content of run-status.json.
type Summary struct {
	Version int            `json:"version"`
	Name    string         `json:"name"`
	State   state.RunState `json:"state"`
	Title   string         `json:"title,omitempty"`
	Plan    string         `json:"plan,omitempty"`
	Branch  string         `json:"branch,omitempty"`
	Commit  string         `json:"commit,omitempty"`
	Phases  int            `json:"phaseCount"`
	Done    int            `json:"phasesDone"`
	CostUSD float64        `json:"costUSD"`
	Updated time.Time      `json:"updated,omitzero"`
	// JournalBytes is the size of the journal that this was derived from.
	JournalBytes int64 `json:"journalBytes,omitempty"`
	// Error says what is wrong with a run whose state is Damaged.
	Error string `json:"error,omitempty"`
}

// nodeStatus is the content of a node's status.json.
type nodeStatus struct {
	Version int `json:"version"`
	state.Node
}

func summarize(run *state.Run) Summary {
	v := view.Of(run)
	phases := v.Phases()
	return Summary{
		Version: Version,
		Name:    v.Spec.Name,
		State:   v.State,
		Title:   v.Spec.Plan.Title,
		Plan:    v.Spec.Plan.Path,
		Branch:  v.Spec.Branch(),
		Commit:  v.Commit,
		Phases:  phases.Total,
		Done:    phases.Groups[view.Done],
		CostUSD: v.PaidUSD(),
		Updated: v.Updated,
	}
}

// outdated lists the status files that a transition outdates.
type outdated struct {
	run bool
	// all means a new journal, which outdates the files of the one before.
	all   bool
	nodes []string
}

func outdatedBy(before *state.Run, t state.Transition) outdated {
	if before.State == state.Created {
		return outdated{run: true, all: true}
	}
	o := outdated{run: t.Header.State != before.State || !before.State.Live()}
	for _, n := range t.Nodes {
		// A node counts as running from its first step, which a cached one never takes.
		old := before.Node(n.ID)
		if old == nil {
			// The graph has grown, and the node has yet to run.
			o.run = true
			continue
		}
		began := old.Step == "" && n.Step != ""
		if began || n.State != old.State && n.State != state.Queued && n.State != state.RunningNode {
			o.nodes = append(o.nodes, n.ID)
		}
	}
	return o
}

func (j *Journal) writeStatus(o outdated) error {
	if o.all {
		for _, n := range j.Run.Nodes {
			_ = os.Remove(filepath.Join(j.store.NodeDir(j.name, n.ID), nodeStatusName))
		}
	}
	for _, id := range o.nodes {
		path := filepath.Join(j.store.NodeDir(j.name, id), nodeStatusName)
		if err := WriteJSON(path, nodeStatus{Version, *j.Run.Node(id)}); err != nil {
			return err
		}
	}
	if !o.run {
		return nil
	}
	summary := summarize(j.Run)
	summary.JournalBytes = j.end.bytes
	return WriteJSON(filepath.Join(j.Dir(), runStatusName), summary)
}

// WriteJSON replaces a file in one step. It does not wait for the disk, so it
// suits files that can be derived again.
func WriteJSON[T any](path string, value T) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", append(text, '\n'), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
