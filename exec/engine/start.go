package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/state"
	"phax.dev/phax/exec/store"
)

// Prepare does a request's preflight, and returns the run ready to Drive. Until
// then nothing is stored. The caller must Close the run.
func (e *Engine) Prepare(ctx context.Context, req Request) (r *Run, err error) {
	// The scan of the checkout is the slowest check, so it goes on beside the others.
	dirty := func() ([]string, error) { return nil, nil }
	if !req.AllowDirty {
		dirty = sync.OnceValues(func() ([]string, error) { return e.Repo.Dirty(ctx) })
		go func() { _, _ = dirty() }()
	}
	r = &Run{engine: e}
	defer r.closeOn(&err)
	var earlier *state.Run
	if e.Store.Has(req.Spec.Name) {
		if err := r.open(req.Spec.Name); err != nil {
			return r, err
		}
		earlier = r.journal.Run
	}
	spec, graph, err := e.layOut(req, earlier)
	if err != nil {
		return r, err
	}
	started := state.RunStarted{Spec: spec, Graph: graph}
	if earlier != nil {
		started.PullRequest = earlier.PullRequest
	}
	r.first = started
	var branchErr error
	var branch conc.WaitGroup
	branch.Go(func() { branchErr = r.checkBranch(ctx, spec, spec.Command) })
	err = r.preflight(ctx, spec, graph)
	branch.Wait()
	paths, dirtyErr := dirty()
	if err := cmp.Or(err, dirtyErr, e.checkClean(paths, spec), branchErr); err != nil {
		return r, err
	}
	if r.journal == nil {
		r.journal, err = e.Store.Lock(spec.Name)
	}
	return r, err
}

// Resume locks a run that has stopped, checks that it can go on, and returns it
// ready to Drive. The caller must Close the run.
func (e *Engine) Resume(ctx context.Context, name string, with state.RunResumed) (r *Run, err error) {
	r = &Run{engine: e, first: with}
	defer r.closeOn(&err)
	if err := r.open(name); err != nil {
		return r, err
	}
	run := r.journal.Run
	spec := with.Apply(*run.Spec)
	switch state.Reduce(run, state.Signal{Event: with}).Disposition {
	case state.Ignored:
		r.maker = &jobMaker{spec: &spec}
		return r, nil
	case state.Rejected:
		return r, fault.New(fault.Invalid, "run %s is archived", name).Then("%s", spec.Command)
	}
	graph := make([]state.Vertex, len(run.Nodes))
	for i, n := range run.Nodes {
		graph[i] = n.Vertex
	}
	if err := r.preflight(ctx, &spec, graph); err != nil {
		return r, err
	}
	return r, r.checkBranch(ctx, &spec, "phax resume "+name)
}

// open locks and loads the run, with any approvals and answers that wait for it.
func (r *Run) open(name string) (err error) {
	if r.journal, err = r.engine.Store.Open(name); err != nil {
		return err
	}
	return r.journal.Collect(func(sig state.Signal) error {
		_, err := r.journal.Dispatch(sig)
		return err
	})
}

func (r *Run) preflight(ctx context.Context, spec *state.Spec, graph []state.Vertex) (err error) {
	if r.maker, err = r.engine.newJobMaker(ctx, spec); err != nil {
		return err
	}
	forecasts, err := r.engine.forecast(r.maker, graph)
	if err != nil {
		return err
	}
	r.uncached = slices.ContainsFunc(forecasts, func(f Forecast) bool { return f.Outcome != state.Cached && f.Kind != state.Final })
	return r.engine.preflight(ctx, r.maker, forecasts)
}

func (r *Run) closeOn(err *error) {
	if *err != nil {
		r.Close()
	}
}

// Reset sets a phase's work aside, so that it and its dependents are done again.
// With no id it resets the phases that failed. It returns the nodes that it reset.
func (e *Engine) Reset(name, id string) ([]string, error) {
	journal, err := e.Store.Open(name)
	if err != nil {
		return nil, err
	}
	defer journal.Close()
	var ids []string
	for _, n := range journal.Run.Nodes {
		if n.State == state.Broken {
			ids = append(ids, n.ID)
		}
	}
	if id != "" {
		n, err := store.FindNode(journal.Run, id)
		if err != nil {
			return nil, err
		}
		ids = []string{n.ID}
	}
	if len(ids) == 0 {
		return nil, fault.New(fault.Invalid, "no phase of %s has failed, so name the one to reset", name).Then("phax status %s", name)
	}
	for _, id := range ids {
		if _, err := journal.Dispatch(state.Signal{Node: id, Event: state.PhaseReset{Force: newToken()}}); err != nil {
			return nil, err
		}
	}
	return ids, nil
}
