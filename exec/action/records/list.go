// Package records looks after a repository's records as a whole: it lists, explains, shares and prunes them.
// Package record reads and writes one.
package records

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/repo/share"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

// Listed is the record that counts for a definition.
type Listed struct {
	Record   git.ID         `json:"record"`
	Ref      string         `json:"ref"`
	Plan     string         `json:"plan"`
	Run      string         `json:"run"`
	Phase    string         `json:"phase"`
	Outcome  state.Outcome  `json:"outcome"`
	Commit   git.ID         `json:"commit"`
	Model    string         `json:"model,omitempty"`
	CostUSD  float64        `json:"costUSD"`
	Time     time.Time      `json:"time"`
	Standing share.Standing `json:"standing"`
}

// List returns the records, the latest first: all, or those of the run or the plan that only names.
// A record whose history is damaged joins the shelf's damaged ones.
func List(repo *git.Repo, shelf *record.Shelf, only string) []Listed {
	all := maps.Clone(shelf.Synced)
	maps.Copy(all, shelf.Local)
	listed := []Listed{}
	for name, r := range all {
		ref := record.Synced + name
		if r.Trusted {
			ref = record.Local + name
		}
		standing, err := share.Compare(repo, shelf.Local[name], shelf.Synced[name])
		if err != nil {
			shelf.Damaged[ref] = err
			continue
		}
		if only != "" && only != r.Run && only != r.Plan {
			continue
		}
		listed = append(listed, Listed{
			Record:   r.ID,
			Ref:      ref,
			Plan:     r.Plan,
			Run:      r.Run,
			Phase:    r.Node,
			Outcome:  r.Outcome,
			Commit:   r.Commit,
			Model:    r.Model,
			CostUSD:  r.Usage.CostUSD,
			Time:     r.Time,
			Standing: standing,
		})
	}
	slices.SortFunc(listed, func(a, b Listed) int {
		return cmp.Or(b.Time.Compare(a.Time), strings.Compare(a.Ref, b.Ref))
	})
	return listed
}

// KnownNames returns, in order, the names of the stored runs, and of the runs and plans that have records.
func KnownNames(runs store.Store, shelf *record.Shelf) []string {
	names := runs.Names()
	for _, namespace := range []map[string]*record.Record{shelf.Local, shelf.Synced} {
		for _, r := range namespace {
			names = append(names, r.Run, r.Plan)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
