package record

import (
	"encoding/json"
	"iter"

	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
)

// Find returns the latest record with the given name, or nil. A local one wins over a synced one.
func Find(repo *git.Repo, name string) (*Record, error) {
	for _, namespace := range []string{Local, Synced} {
		r, err := Load(repo, namespace+name)
		if err != nil {
			return nil, err
		}
		if r == nil {
			continue
		}
		if Name(r.Plan, r.Node, r.Definition) != name {
			return nil, damaged(namespace+name, "it is the record of another definition")
		}
		r.Trusted = namespace == Local
		return r, nil
	}
	return nil, nil
}

// Load returns the record at a ref or commit, or nil if there is no such ref.
func Load(repo *git.Repo, rev string) (*Record, error) {
	holder, err := repo.Read(rev)
	if err != nil {
		return nil, damaged(rev, err.Error())
	}
	if holder.ID == "" {
		return nil, missing(repo, rev)
	}
	file, err := repo.Read(string(holder.ID) + ":" + FileName)
	if err != nil || file.Type != "blob" {
		return nil, damaged(rev, "its "+FileName+" cannot be read")
	}
	r := &Record{ID: holder.ID}
	if err := decode(rev, file.Data, stored.Record, r, &r.Version); err != nil {
		return nil, err
	}
	if c, err := repo.ReadCommit(string(r.Commit)); err != nil || c.ID == "" || c.Tree != r.Tree || r.WorkID == "" {
		return nil, damaged(rev, "its commit is missing, or is not the one that passed")
	}
	return r, nil
}

// decode fills into, whose field version is, from a text that keeps to its format.
func decode[T any](rev string, text []byte, format *stored.Format, into *T, version *int) error {
	err := json.Unmarshal(text, into)
	switch {
	case *version > Version:
		return fault.New(fault.Damaged, "%s has format %d, from a newer phax", rev, *version).Then("upgrade phax")
	case err != nil:
		return damaged(rev, err.Error())
	case *version < 1:
		return damaged(rev, "it has no format version")
	}
	if err := format.Check(text); err != nil {
		return damaged(rev, err.Error())
	}
	return nil
}

// missing tells a ref that was never made from one whose object is lost.
func missing(repo *git.Repo, rev string) error {
	if repo.HasLooseRef(rev) {
		return damaged(rev, "it names no object")
	}
	return nil
}

func damaged(rev, why string) error {
	return fault.New(fault.Damaged, "the record %s is damaged: %s", rev, why).
		Then("git update-ref -d %s, then run the plan again, which redoes that work", rev)
}

// Replays yields r, and then the records of the same work that it replaced.
func (r *Record) Replays(repo *git.Repo) iter.Seq2[*Record, error] {
	// Far enough to switch between a few branches, and no cost to a record that is often replayed.
	const depth = 8
	return func(yield func(*Record, error) bool) {
		rec := r
		for n := 1; yield(rec, nil) && n < depth && rec.Previous != ""; n++ {
			var err error
			rec, err = Load(repo, string(rec.Previous))
			if err != nil {
				yield(nil, err)
			}
			if rec == nil || rec.WorkID != r.WorkID {
				return
			}
		}
	}
}

// Situation is all that a verdict of the checks holds for.
type Situation struct {
	Input        string
	Checks       Key
	Surroundings string
}

// Matching returns the one of r's Replays that passed here in the given situation, or nil.
func (r *Record) Matching(repo *git.Repo, now Situation) (*Record, error) {
	if !r.Trusted {
		return nil, nil
	}
	mends, err := r.allMendKeys(repo)
	if err != nil {
		return nil, err
	}
	for rec, err := range r.Replays(repo) {
		// A mend that a person has made since may belong in its tree.
		if err != nil || rec.passedIn(now) && rec.knowsAll(mends) {
			return rec, err
		}
	}
	return nil, nil
}

func (r *Record) passedIn(now Situation) bool {
	// The first format has no surroundings.
	sameSurroundings := r.Surroundings == now.Surroundings || r.Surroundings == ""
	return r.Input == now.Input && r.Checks.Sum() == now.Checks.Sum() && sameSurroundings
}
