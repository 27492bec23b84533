package landing

import (
	"context"
	"slices"
	"strings"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// results are all the trees that runs of the plan have left on their branches. A squash has the
// change of one of them, in which a phase's own may have been edited by the phases after it.
type results struct {
	all []*result
	// heldBy holds those that each commit has been found to make.
	heldBy map[git.ID][]*result
}

type result struct {
	base, tip git.ID
	change    change
	// commits are those between the two, once they have been read.
	commits []string
}

// resultsHeldBy returns the results whose whole change c makes.
func (h *History) resultsHeldBy(ctx context.Context, c *commit) ([]*result, error) {
	if h.results == nil {
		all, err := h.readResults(ctx)
		if err != nil {
			return nil, err
		}
		h.results = &results{all: all, heldBy: map[git.ID][]*result{}}
	}
	if held, known := h.results.heldBy[c.ID]; known {
		return held, nil
	}
	var held []*result
	for _, r := range h.results.all {
		// A squash edits at least most of its result's paths, and other commits are dismissed at no cost.
		if 2*len(c.edits) < len(r.change) {
			continue
		}
		holds, err := h.holds(ctx, c, r.change)
		if err != nil {
			return nil, err
		}
		if holds {
			held = append(held, r)
		}
	}
	h.results.heldBy[c.ID] = held
	return held, nil
}

func (h *History) readResults(ctx context.Context) (all []*result, err error) {
	records, err := h.recordsOf(ctx, state.ResultID)
	if err != nil {
		return nil, err
	}
	seen := map[git.ID]bool{}
	for _, rec := range records {
		if seen[rec.Commit] {
			continue
		}
		seen[rec.Commit] = true
		r := &result{tip: rec.Commit}
		r.base, err = h.baseOf(rec)
		if err != nil {
			return nil, err
		}
		r.change, err = h.repo.Diff(ctx, r.base, r.tip)
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, nil
}

// baseOf returns the base of a record's run. In the first format, it is the first commit that the plan did not make.
func (h *History) baseOf(rec *record.Record) (git.ID, error) {
	if rec.Base != "" {
		return rec.Base, nil
	}
	for id := rec.Commit; ; {
		c, err := h.repo.ReadCommit(string(id))
		if plan, _ := record.Trailers(c.Message); err != nil || plan != h.plan || len(c.Parents) == 0 {
			return id, err
		}
		id = c.Parents[0]
	}
}

// has reports whether the result was built on a commit of the work.
func (r *result) has(ctx context.Context, repo *git.Repo, w *work) (bool, error) {
	if r.commits == nil {
		out, err := repo.Run(ctx, "rev-list", string(r.tip), "^"+string(r.base), "--")
		if err != nil {
			return false, err
		}
		r.commits = strings.Fields(out)
	}
	return slices.ContainsFunc(r.commits, func(id string) bool { return w.commits[git.ID(id)] }), nil
}
