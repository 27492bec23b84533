package record

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

// Pruning says which refs may go.
type Pruning struct {
	// Before is the time from which on everything stays.
	Before time.Time
	// Run, if set, is the only run whose refs go.
	Run string
	// Saved lets work that was set aside go too.
	Saved bool
}

// Unused returns the deletions of what p lets go and no unarchived run uses.
// A deletion fails if its ref has changed since.
func (p Pruning) Unused(ctx context.Context, repo *git.Repo, runs store.Store, shelf *Shelf) ([]git.Update, error) {
	used := usedBy(repo, runs)
	var deletions []git.Update
	drop := func(ref string, id git.ID, run string, at time.Time) {
		if id != "" && at.Before(p.Before) && (p.Run == "" || p.Run == run) {
			deletions = append(deletions, git.Update{Ref: ref, From: id, Checked: true})
		}
	}
	for namespace, records := range map[string]map[string]*Record{Local: shelf.Local, Synced: shelf.Synced} {
		for name, r := range records {
			if !used.records[name] && !used.plans[r.Plan] && !used.runs[r.Run] {
				drop(namespace+name, r.ID, r.Run, r.Time)
			}
		}
	}
	namespaces := []string{Unfinished}
	if p.Saved {
		namespaces = append(namespaces, Saved)
	}
	for _, namespace := range namespaces {
		refs, err := Refs(ctx, repo, namespace)
		if err != nil {
			return nil, err
		}
		for _, ref := range slices.Sorted(maps.Keys(refs)) {
			run, _, _ := strings.Cut(strings.TrimPrefix(ref, namespace), "/")
			if at, ok := madeAt(repo, ref); ok && (namespace == Saved || !used.runs[run]) {
				drop(ref, refs[ref], run, at)
			}
		}
	}
	slices.SortFunc(deletions, func(a, b git.Update) int { return strings.Compare(a.Ref, b.Ref) })
	return deletions, nil
}

// use is what the unarchived runs need: a finished one its records, and any other
// all that it might still take up.
type use struct{ records, plans, runs map[string]bool }

func usedBy(repo *git.Repo, runs store.Store) use {
	u := use{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, name := range runs.Names() {
		run, err := runs.Read(name)
		if err != nil {
			u.plans[name], u.runs[name] = true, true
			continue
		}
		whole := run.State != state.ReviewOpen
		for _, n := range run.Nodes {
			if n.Result == nil {
				continue
			}
			if r, _ := Load(repo, n.Result.Record); r != nil {
				u.records[Name(r.Plan, r.Node, r.Definition)] = true
			} else {
				whole = true
			}
		}
		if whole {
			u.plans[run.Spec.Plan.Name], u.runs[name] = true, true
		}
	}
	return u
}

// madeAt returns when a checkpoint was saved or work was set aside. The commit of
// the latter may be far older than its ref.
func madeAt(repo *git.Repo, ref string) (time.Time, bool) {
	if strings.HasPrefix(ref, Saved) {
		stamp, _, _ := strings.Cut(path.Base(ref), ".")
		at, err := time.Parse("20060102-150405", stamp)
		return at, err == nil
	}
	return repo.CommitTime(ref)
}
