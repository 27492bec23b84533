package remote

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// jobRefs holds a ref for each job that is out, as RUN/NONCE, here and on the remote.
const jobRefs = "refs/phax/jobs/"

const entryName = "entry.json"

// entry is a commit on a job's ref. The first holds the job, and each later one is a
// worker's report of what is new. Its parents are the commits that it names.
type entry struct {
	Previous git.ID    `json:"previous,omitempty"`
	Job      *work.Job `json:"job,omitempty"`
	// Record, Synced and Checkpoint are the job's refs: as the coordinator
	// has them, or as the worker has changed them.
	Record     git.ID `json:"record,omitempty"`
	Synced     git.ID `json:"synced,omitempty"`
	Checkpoint git.ID `json:"checkpoint,omitempty"`
	// Saved is work that the worker has set aside.
	Saved  []git.Ref `json:"saved,omitempty"`
	Pieces []piece   `json:"pieces,omitempty"`
	Events Batch     `json:"events,omitzero"`
	// Ending is absent if the job was stopped, and is for another attempt to finish.
	Ending *state.Signal `json:"ending,omitempty"`

	id git.ID
}

// commits returns the commits that travel with e.
func (e *entry) commits() []git.ID {
	ids := []git.ID{e.Record, e.Synced, e.Checkpoint}
	for _, ref := range e.Saved {
		ids = append(ids, ref.ID)
	}
	if e.Job != nil {
		for _, p := range e.Job.Parents {
			ids = append(ids, p.Commit)
		}
		for _, need := range e.Job.Needs {
			ids = append(ids, need.Record)
		}
	}
	return slices.DeleteFunc(ids, func(id git.ID) bool { return id == "" })
}

// write stores e, and sets its id.
func (e *entry) write(repo *git.Repo) error {
	text, err := json.Marshal(e)
	if err != nil {
		return err
	}
	blob, err := repo.WriteBlob(bytes.NewReader(text))
	if err != nil {
		return err
	}
	files := []git.File{{Path: entryName, ID: blob}}
	for i, p := range e.Pieces {
		files = append(files, git.File{Path: fmt.Sprintf("%d-%s", i, p.Name), ID: p.Blob})
	}
	tree, err := repo.WriteTree(files)
	if err != nil {
		return err
	}
	parents := append([]git.ID{e.Previous}, e.commits()...)
	e.id, err = repo.WriteCommit(git.Commit{Tree: tree, Parents: parents, Message: "phax: a job in transit"})
	return err
}

// errDamagedEntry marks an entry that breaks its schema.
var errDamagedEntry = fault.New(fault.Damaged, "a job's entry is damaged")

func readEntry(repo *git.Repo, id git.ID) (*entry, error) {
	file, err := repo.Read(string(id) + ":" + entryName)
	if err != nil {
		return nil, err
	}
	e := &entry{id: id}
	decoder := json.NewDecoder(bytes.NewReader(file.Data))
	// A field that is not known here may be a limit, which must not be passed over.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(e); err != nil {
		return nil, fault.New(fault.Preflight, "commit %s is not a job or a report of this release of phax: %v",
			id.Short(), err)
	}
	if err := stored.JobEntry.Check(file.Data); err != nil {
		return nil, fmt.Errorf("%w: %s in commit %s: %w", errDamagedEntry, entryName, id.Short(), err)
	}
	return e, nil
}

// readChain returns the entries after since, up to tip, the oldest first.
func readChain(repo *git.Repo, since, tip git.ID) ([]*entry, error) {
	var chain []*entry
	for id := tip; id != since; {
		if id == "" {
			return nil, fault.New(fault.Damaged, "the ref of job %s has been rewritten on the remote", since.Short())
		}
		e, err := readEntry(repo, id)
		if err != nil {
			return nil, err
		}
		chain = append(chain, e)
		id = e.Previous
	}
	slices.Reverse(chain)
	return chain, nil
}

// resolve returns a ref's value, or "" if there is no such ref.
func resolve(repo *git.Repo, ref string) (git.ID, error) {
	commit, err := repo.ReadCommit(ref)
	return commit.ID, err
}
