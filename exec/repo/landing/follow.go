package landing

import (
	"context"
	"maps"
	"slices"
	"time"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// work is what is sought in history: every form in which one node's work has passed.
type work struct {
	node string
	// commits are those that phax made of it.
	commits map[git.ID]bool
	// changes are what they changed, each once.
	changes []change
}

type change = []git.Change

func (h *History) workOf(ctx context.Context, node string, records []*record.Record) (*work, error) {
	w := &work{node: node, commits: map[git.ID]bool{}}
	for _, r := range records {
		if err := w.add(ctx, h.repo, r.Span); err != nil {
			return nil, err
		}
	}
	return w, nil
}

func (w *work) add(ctx context.Context, repo *git.Repo, span record.Span) error {
	made, err := repo.Diff(ctx, span.Start, span.Commit)
	if err != nil || len(made) == 0 {
		return err
	}
	w.commits[span.Commit] = true
	if !slices.ContainsFunc(w.changes, func(known change) bool { return slices.Equal(known, made) }) {
		w.changes = append(w.changes, made)
	}
	return nil
}

// follower takes the base's commits in order, and keeps what they have come to for one work.
type follower struct {
	*History
	work    *work
	verdict Verdict
	// bringers are the commits that have landed the work, and takers those that have taken it back since.
	bringers, takers []git.ID
	// landedAs are the changes that the work has landed in. A squash brings it in a larger one.
	landedAs []change
}

func (h *History) follow(ctx context.Context, commits *log, sought *work, verdict Verdict) (Verdict, error) {
	f := &follower{History: h, work: sought, verdict: verdict, landedAs: slices.Clone(sought.changes)}
	if len(sought.commits) == 0 {
		return verdict, nil
	}
	for _, c := range commits.all {
		if err := f.take(ctx, c); err != nil {
			return verdict, err
		}
	}
	// A join's commit is a merge, which the log leaves out.
	if len(f.bringers) == 0 && f.verdict.Doubt == nil {
		reached, err := h.repo.Reachable(ctx, h.base, slices.Collect(maps.Keys(sought.commits)))
		f.verdict.Landed = len(reached) > 0
		return f.verdict, err
	}
	return f.verdict, nil
}

func (f *follower) take(ctx context.Context, c *commit) error {
	for _, ruling := range f.verdict.Rulings {
		if ruling.Commit == c.ID {
			f.settle(c, ruling.Landed)
			return nil
		}
	}
	if f.work.commits[c.ID] {
		f.settle(c, true)
		return nil
	}
	if f.verdict.Landed || f.verdict.Doubt != nil {
		if taken, err := f.lookForRevert(ctx, c); err != nil || taken {
			return err
		}
	}
	if f.verdict.Landed {
		return nil
	}
	return f.lookForLanding(ctx, c)
}

func (f *follower) settle(c *commit, landed bool) {
	f.verdict.Landed = landed
	f.verdict.Doubt = nil
	if landed {
		f.bringers = append(f.bringers, c.ID)
	} else {
		f.takers = append(f.takers, c.ID)
	}
}

func (f *follower) doubt(c *commit, why string) {
	f.verdict.Landed = false
	f.verdict.Doubt = &Doubt{Commit: c.ID, Why: why}
}

// lookForRevert reports whether c takes the work back, or may.
func (f *follower) lookForRevert(ctx context.Context, c *commit) (bool, error) {
	named, err := f.reverts(ctx, c, f.bringers)
	if err != nil {
		return false, err
	}
	if named {
		f.settle(c, false)
		return true, nil
	}
	undone, err := f.anyOf(ctx, c, f.landedAs, f.undoes)
	if err != nil || !undone {
		return false, err
	}
	if c.saysItReverts() {
		f.settle(c, false)
		return true, nil
	}
	// A later phase of the plan may take away what an earlier one made for it.
	results, err := f.resultsHeldBy(ctx, c)
	if err != nil || len(c.nodes) > 0 || len(results) > 0 {
		return false, err
	}
	// If the work is to count as landed, that removal may be reverted in its turn.
	f.takers = append(f.takers, c.ID)
	f.doubt(c, "takes all of its landed change away again, and does not say that it reverts it")
	return true, nil
}

func (f *follower) lookForLanding(ctx context.Context, c *commit) error {
	brings, err := f.brings(ctx, c)
	if err != nil {
		return err
	}
	if brings {
		f.settle(c, true)
		return nil
	}
	why, err := f.resembles(ctx, c)
	if why != "" {
		f.bringers = append(f.bringers, c.ID)
		f.doubt(c, why)
	}
	return err
}

// brings reports whether c surely lands the work.
func (f *follower) brings(ctx context.Context, c *commit) (bool, error) {
	if again, err := f.reverts(ctx, c, f.takers); err != nil || again {
		return again, err
	}
	if held, err := f.anyOf(ctx, c, f.work.changes, f.holds); err != nil || held {
		return held, err
	}
	results, err := f.resultsHeldBy(ctx, c)
	if err != nil {
		return false, err
	}
	for _, r := range results {
		has, err := r.has(ctx, f.repo, f.work)
		if err != nil || has {
			f.landedAs = append(f.landedAs, r.change)
			return true, err
		}
	}
	return false, nil
}

// resembles says how c may land the work in another form, or returns "".
func (f *follower) resembles(ctx context.Context, c *commit) (string, error) {
	if slices.Contains(c.nodes, f.work.node) {
		return f.byTrailer(ctx, c)
	}
	moved, err := f.anyOf(ctx, c, f.work.changes, f.holdsElsewhere)
	if err != nil || !moved {
		return "", err
	}
	return "has its change, but under other file names", nil
}

// byTrailer judges a commit whose message names the node, and whose change is not one that the work had.
func (f *follower) byTrailer(ctx context.Context, c *commit) (string, error) {
	records, err := f.recordsOf(ctx, f.work.node)
	if err != nil {
		return "", err
	}
	records = slices.DeleteFunc(records, func(r *record.Record) bool { return f.work.commits[r.Commit] })
	others, err := f.workOf(ctx, f.work.node, records)
	if err != nil {
		return "", err
	}
	// It is the work of an earlier wording of the phase.
	if held, err := f.anyOf(ctx, c, others.changes, f.holds); err != nil || held || others.commits[c.ID] {
		return "", err
	}
	// A rebase keeps the time, whatever was done about its conflicts.
	if f.wasMadeAt(f.work, c.Authored) && !f.wasMadeAt(others, c.Authored) && len(c.nodes) == 1 {
		f.settle(c, true)
		return "", nil
	}
	return "names this phase, but has another change than the one that passed here", nil
}

func (h *History) wasMadeAt(w *work, at time.Time) bool {
	for id := range w.commits {
		if made, ok := h.repo.CommitTime(string(id)); ok && made.Equal(at) {
			return true
		}
	}
	return false
}
