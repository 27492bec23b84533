// Package record keeps work in git, under refs/phax/. A record is a finished
// node, and is the cache, the audit trail and the way results travel. A
// checkpoint is an unfinished one.
package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// Version is the format of records and checkpoints.
const Version = 2

// The namespaces of phax's refs.
const (
	// Local holds the records whose gates passed here, as PLAN/NODE/DEFINITION.
	Local = "refs/phax/records/"
	// Synced holds the records that came from a remote, under the same names.
	Synced = "refs/phax/synced/"
	// Unfinished holds checkpoints, as RUN/NODE/DEFINITION.
	Unfinished = "refs/phax/work/"
	// Saved holds work that was set aside, as RUN/TIME.
	Saved = "refs/phax/saved/"
	// Tips holds the last tip that phax gave each run's branch.
	Tips = "refs/phax/tips/"
)

// The trailers that lead from a commit on a result branch to its record.
const (
	PlanTrailer  = "Phax-Plan"
	PhaseTrailer = "Phax-Phase"
)

// FileName is the record's own file in its commit's tree.
// Prompts, transcripts and repairs lie beside it.
const FileName = "record.json"

// Record is a node that passed its gates.
type Record struct {
	Version    int        `json:"version"`
	Plan       string     `json:"plan"`
	Node       string     `json:"node"`
	Kind       state.Kind `json:"kind"`
	Run        string     `json:"run"`
	Time       time.Time  `json:"time"`
	Definition Key        `json:"definition"`
	Checks     Key        `json:"checks"`
	// Input is a digest of the trees that the node started from.
	Input string `json:"input"`
	// Surroundings is a digest of what the checks depended on outside the tree, if that is known.
	Surroundings string        `json:"surroundings,omitempty"`
	Outcome      state.Outcome `json:"outcome"`
	WorkID       string        `json:"workId"`
	// Output is a digest of a command phase's change, which its work id does not cover.
	Output string `json:"output,omitempty"`
	// Force is the token of the --force or reset that asked for this work.
	Force string `json:"force,omitempty"`
	// Base is the commit that the run started from, and Origin the one on which this work first passed.
	Base   git.ID `json:"base,omitempty"`
	Origin git.ID `json:"origin,omitempty"`
	// Span is the node's change in this record. Source is an agent phase's change as it
	// first passed, which is what a replay applies. A join has none: it needs only repairs.
	Span
	Source Span   `json:"source"`
	Tree   git.ID `json:"tree"`
	// Repairs are all that the node has needed, on any base. Mends are the keys of those of a person that Tree holds.
	Repairs Repairs  `json:"repairs,omitempty"`
	Mends   []string `json:"mends,omitempty"`
	Landing Landing  `json:"landing,omitzero"`
	// Previous is the record that this one replaced.
	Previous git.ID `json:"previous,omitempty"`

	Agent
	Changes    []git.Change `json:"changes,omitempty"`
	Deviations []Deviation  `json:"deviations,omitempty"`
	// Flags are what a reviewer should know.
	Flags []string `json:"flags,omitempty"`
	Gates []Gate   `json:"gates,omitempty"`
	// TestEdits are the edits of tests without which the gates fail.
	TestEdits []TestEdit `json:"testEdits,omitempty"`

	// ID is the commit that holds the record, and Trusted says that it is a Local one.
	ID      git.ID `json:"-"`
	Trusted bool   `json:"-"`
}

// Span is a change between two commits. A join starts from its parents as git merged them.
type Span struct {
	Start  git.ID `json:"start"`
	Commit git.ID `json:"commit"`
}

// Agent is what agents did for a node, over all its replays.
type Agent struct {
	Provider string            `json:"provider,omitempty"`
	Model    string            `json:"model,omitempty"`
	Effort   string            `json:"effort,omitempty"`
	Session  providers.Session `json:"session,omitzero"`
	Usage    providers.Usage   `json:"usage"`
	Handoff  string            `json:"handoff,omitempty"`
	// Settled are the conflicted paths that an agent settled by naming a side.
	Settled []string          `json:"settled,omitempty"`
	Denials providers.Denials `json:"denials,omitzero"`
	// Files are the calls' prompts and transcripts, by file name.
	Files []git.File `json:"files,omitempty"`
}

// Deviation is a path whose change differs from the phase's planned files.
type Deviation struct {
	Path string `json:"path"`
	// What says how, such as "edited but not planned".
	What string `json:"what"`
}

// String says it in a sentence. A record's flag for the deviation starts with that.
func (d Deviation) String() string { return d.Path + " was " + d.What }

// Gate is the result of one gate.
type Gate struct {
	Command string       `json:"command"`
	Surface string       `json:"surface"`
	Passed  bool         `json:"passed"`
	Took    dag.Duration `json:"took"`
	// Output is a bounded, masked excerpt.
	Output string `json:"output,omitempty"`
}

// Name returns the name, within Local or Synced, of a definition's record.
func Name(plan, node string, definition Key) string {
	return plan + "/" + node + "/" + definition.Sum()
}

// Write stores r as the local record of its definition, and sets its ID.
// Its commit descends from that of replaced, which may be nil.
func (r *Record) Write(repo *git.Repo, replaced *Record) error {
	r.Version = Version
	r.Time = time.Now().UTC()
	r.Previous = ""
	r.Trusted = true
	// Parents keep every commit that the record names safe from git gc.
	parents := r.Commits()
	if replaced != nil {
		parents = append(parents, replaced.ID)
		if replaced.Trusted {
			r.Previous = replaced.ID
		}
	}
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	if err := stored.Record.Check(text); err != nil {
		return fmt.Errorf("the record of %s breaks its schema: %w", r.Node, err)
	}
	blob, err := repo.WriteBlob(bytes.NewReader(append(text, '\n')))
	if err != nil {
		return err
	}
	tree, err := repo.WriteTree(slices.Concat([]git.File{{Path: FileName, ID: blob}}, r.Files, r.Repairs.blobs()))
	if err != nil {
		return err
	}
	message := fmt.Sprintf("phax record: %s %s (%s)", r.Plan, r.Node, r.Outcome)
	r.ID, err = repo.WriteCommit(git.Commit{Tree: tree, Parents: parents, Message: message})
	if err != nil {
		return err
	}
	updates, err := r.listMends(repo)
	if err != nil {
		return err
	}
	return repo.Update(append(updates, git.Update{Ref: Local + Name(r.Plan, r.Node, r.Definition), To: r.ID})...)
}
