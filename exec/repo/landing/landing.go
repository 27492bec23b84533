// Package landing reads from the base's history whether work has landed there: by a merge, a squash,
// a rebase or a cherry-pick, and not reverted since. What the files hold now plays no part.
package landing

import (
	"context"
	"slices"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// History is that of one base, for the work of one plan. It is not safe for concurrent use.
type History struct {
	repo *git.Repo
	plan string
	base git.ID
	// logs holds the base's commits since each origin.
	logs map[git.ID]*log
	// results are the plan's, once they have been read.
	results *results
}

// New returns a history that has read nothing yet.
func New(repo *git.Repo, plan string, base git.ID) *History {
	return &History{repo: repo, plan: plan, base: base, logs: map[git.ID]*log{}}
}

// Verdict is what history says of some work.
type Verdict struct {
	record.Landing
	// Doubt is set if it cannot tell.
	Doubt *Doubt
}

// Doubt is a commit of the base that may or may not leave the work landed.
type Doubt struct {
	Commit git.ID
	// Why completes the sentence "the commit ...".
	Why string
}

// Rule returns the landing by a person's word on the doubt.
func (v Verdict) Rule(landed bool) record.Landing {
	ruling := record.Ruling{Commit: v.Doubt.Commit, Landed: landed}
	return record.Landing{Landed: landed, Rulings: append(slices.Clone(v.Rulings), ruling)}
}

// OfPhase says whether the work whose latest record is given has landed.
func (h *History) OfPhase(ctx context.Context, latest *record.Record) (Verdict, error) {
	if latest.Base == h.base {
		return Verdict{Landing: latest.Landing}, nil
	}
	verdict := Verdict{Landing: record.Landing{Rulings: latest.Landing.Rulings}}
	commits, err := h.logSince(ctx, latest.FirstBase())
	if err != nil || len(commits.all) == 0 {
		return verdict, err
	}
	// Most commits have nothing to do with most phases, whose many earlier records then stay unread.
	if concerned, err := h.mayConcern(ctx, commits, latest); err != nil || !concerned {
		return verdict, err
	}
	records, err := latest.History(h.repo)
	if err != nil {
		return verdict, err
	}
	// A command keeps its work id when it is forced.
	isOtherWork := func(r *record.Record) bool { return r.WorkID != latest.WorkID || r.Force != latest.Force }
	records = slices.DeleteFunc(records, func(r *record.Record) bool { return isOtherWork(r) || r.Landing.Landed })
	sought, err := h.workOf(ctx, latest.Node, records)
	if err != nil {
		return verdict, err
	}
	// A record that came by sync may have no history, but it names the first change.
	if err := sought.add(ctx, h.repo, latest.Source); err != nil {
		return verdict, err
	}
	return h.follow(ctx, commits, sought, verdict)
}

// OfMend says whether a person's mend of a node has landed.
func (h *History) OfMend(ctx context.Context, node string, mend record.Repair) (Verdict, error) {
	commits, err := h.logSince(ctx, mend.Base)
	if err != nil || len(commits.all) == 0 {
		return Verdict{}, err
	}
	records, err := h.recordsOf(ctx, node)
	if err != nil {
		return Verdict{}, err
	}
	key := mend.Key()
	records = slices.DeleteFunc(records, func(r *record.Record) bool { return !slices.Contains(r.Mends, key) })
	sought, err := h.workOf(ctx, node, records)
	if err != nil {
		return Verdict{}, err
	}
	return h.follow(ctx, commits, sought, Verdict{})
}

func (h *History) mayConcern(ctx context.Context, commits *log, latest *record.Record) (bool, error) {
	first, err := h.repo.Diff(ctx, latest.Source.Start, latest.Source.Commit)
	if err != nil {
		return false, err
	}
	touched := slices.ContainsFunc(slices.Concat(first, latest.Changes), commits.touches)
	if touched || commits.namePlan || latest.Landing.Landed {
		return true, nil
	}
	// Later phases may have undone all of this one, so that its result landed with no trace of it.
	for _, commit := range commits.all {
		if held, err := h.resultsHeldBy(ctx, commit); err != nil || len(held) > 0 {
			return true, err
		}
	}
	return false, nil
}

// recordsOf returns every record of a node, under any definition, and those that they replaced.
func (h *History) recordsOf(ctx context.Context, node string) (all []*record.Record, err error) {
	latest, err := record.All(ctx, h.repo, h.plan+"/"+node+"/")
	if err != nil {
		return nil, err
	}
	for _, r := range latest {
		// A damaged record ends its history, and is reported by the node that it belongs to.
		history, _ := r.History(h.repo)
		all = append(all, history...)
	}
	return all, nil
}
