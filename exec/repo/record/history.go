package record

import (
	"context"
	"slices"
	"strings"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
)

// Trailers returns the plan and the node that a commit's message names, if any.
func Trailers(message string) (plan, node string) {
	for line := range strings.Lines(message) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); key {
		case PlanTrailer:
			plan = value
		case PhaseTrailer:
			node = value
		}
	}
	return plan, node
}

// Commits returns the commits that r names.
func (r *Record) Commits() []git.ID {
	return []git.ID{r.Commit, r.Start, r.Source.Start, r.Source.Commit}
}

// History returns r and the records, local or synced, that it replaced, the latest first.
func (r *Record) History(repo *git.Repo) ([]*Record, error) {
	var history []*Record
	for r != nil {
		history = append(history, r)
		holder, err := repo.ReadCommit(string(r.ID))
		if err != nil {
			return nil, err
		}
		// The parent that the record does not name is the record that it replaced.
		i := slices.IndexFunc(holder.Parents, func(parent git.ID) bool { return !slices.Contains(r.Commits(), parent) })
		if i < 0 {
			break
		}
		r, err = Load(repo, string(holder.Parents[i]))
		if err != nil {
			return nil, err
		}
	}
	return history, nil
}

// Behind returns the record that rev holds, or that of the phase which made the commit rev.
// For a commit that was since rebased or amended, exact is false and the record is the likeliest.
func Behind(ctx context.Context, repo *git.Repo, rev string) (r *Record, exact bool, err error) {
	commit, err := repo.ReadCommit(rev)
	if err != nil {
		return nil, false, err
	}
	if commit.ID == "" && !repo.HasLooseRef(rev) {
		return nil, false, fault.New(fault.Invalid, "%s names no commit", rev).Then("phax records list")
	}
	isRecordRef := strings.HasPrefix(rev, Local) || strings.HasPrefix(rev, Synced)
	if isRecordRef || strings.HasPrefix(commit.Message, "phax record:") {
		r, err = Load(repo, rev)
		return r, true, err
	}
	plan, node := Trailers(commit.Message)
	if plan == "" || node == "" {
		const foreign = "commit %s is not one that phax made: it has no %s trailer"
		return nil, false, fault.New(fault.Invalid, foreign, commit.ID.Short(), PhaseTrailer).Then("phax records list")
	}
	candidates, damage := recordsOf(ctx, repo, plan+"/"+node+"/")
	slices.SortStableFunc(candidates, func(a, b *Record) int { return b.Time.Compare(a.Time) })
	if i := slices.IndexFunc(candidates, func(c *Record) bool { return c.Commit == commit.ID }); i >= 0 {
		return candidates[i], true, nil
	}
	switch {
	case damage != nil:
		return nil, false, damage
	case len(candidates) == 0:
		const absent = "this repository has no record of %s in the plan %s: it was pruned, or made elsewhere"
		return nil, false, fault.New(fault.Other, absent, node, plan).Then("phax records sync")
	}
	if i := slices.IndexFunc(candidates, func(c *Record) bool { return c.Tree == commit.Tree }); i >= 0 {
		return candidates[i], false, nil
	}
	return candidates[0], false, nil
}

// recordsOf returns every readable record in a folder, replaced ones too, and the last error.
func recordsOf(ctx context.Context, repo *git.Repo, folder string) (all []*Record, damage error) {
	for _, namespace := range []string{Local, Synced} {
		entries, err := List(ctx, repo, namespace, folder)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			history, err := e.Record.History(repo)
			all = append(all, history...)
			if e.Err != nil {
				damage = e.Err
			} else if err != nil {
				damage = err
			}
		}
	}
	return all, damage
}

// All returns the readable records, local and synced, whose names start with folder, the newest first.
func All(ctx context.Context, repo *git.Repo, folder string) ([]*Record, error) {
	refs, err := repo.Refs(ctx, Local+folder, Synced+folder)
	if err != nil {
		return nil, err
	}
	var all []*Record
	for _, ref := range refs {
		// A damaged record is reported by the node that it belongs to, and need not stop another.
		if r, _ := Load(repo, string(ref.ID)); r != nil {
			all = append(all, r)
		}
	}
	slices.SortStableFunc(all, func(a, b *Record) int { return b.Time.Compare(a.Time) })
	return all, nil
}
