package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

// Prepare does a request's preflight, and returns the run ready to Drive. Until
// then nothing is stored. The caller must Close the run.
func (e *Engine) Prepare(ctx context.Context, req Request) (r *Run, err error) {
	r = &Run{engine: e}
	defer r.closeOn(&err)
	earlier := state.New()
	if e.Store.Has(req.Spec.Name) {
		if err := r.open(req.Spec.Name); err != nil {
			return r, err
		}
		earlier = r.journal.Run
	} else {
		// A first run will need the routing and the sandbox's trial, which can go beside the other checks.
		go func() { _, _ = e.routing() }()
		e.tidying.Go(func() {
			policy := e.Runner.Policy(req.Spec.Config)
			_, _ = sandbox.Check(ctx, policy)
			sandbox.Prestart(policy)
		})
	}
	spec, graph, err := e.layOut(req, earlier)
	if err != nil {
		return r, err
	}
	started := state.RunStarted{Spec: spec, Graph: graph, Usage: req.Extraction, PullRequest: earlier.PullRequest}
	if spec.Only != "" {
		started.Worktree = earlier.Worktree
		started.Aside = slices.DeleteFunc(earlier.Decided(), func(v state.Vertex) bool {
			return slices.ContainsFunc(graph, func(w state.Vertex) bool { return w.ID == v.ID })
		})
	}
	r.first = started
	// Until the run is stored, the way on from a refusal has to force the same phases.
	defer func(command string) { spec.Command = command }(spec.Command)
	spec.Command += req.forcing()
	var branchErr error
	var branch conc.WaitGroup
	branch.Go(func() { branchErr = r.checkBranch(ctx, spec, spec.Command) })
	err = r.preflight(ctx, spec, graph)
	branch.Wait()
	if err == nil {
		err = e.checkClean(spec, req.AllowDirty)
	}
	if err := cmp.Or(err, branchErr); err != nil {
		return r, err
	}
	if r.journal == nil {
		r.journal, err = e.Store.Lock(spec.Name)
	}
	return r, err
}

func (req Request) forcing() (flags string) {
	if req.Refresh {
		return " --refresh"
	}
	for _, id := range req.Force {
		flags += " --force " + id
	}
	return flags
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
		tip, err := e.Repo.Read("refs/heads/" + spec.Branch())
		if err == nil && run.State == state.ReviewOpen && string(tip.ID) != run.Commit {
			return r, fault.New(fault.UnsafeGit, "run %s is finished, but %s is no longer at the commit that passed its gates", name, spec.Branch()).Then("%s", spec.Command)
		}
		return r, err
	case state.Rejected:
		return r, fault.New(fault.Invalid, "run %s is archived", name).Then("%s", spec.Command)
	}
	graph := make([]state.Vertex, len(run.Nodes))
	for i, n := range run.Nodes {
		graph[i] = n.Vertex
		commit := spec.Base
		if n.Result != nil {
			commit = n.Result.Record
		}
		if found, err := e.Repo.Read(commit); err != nil || found.ID == "" {
			return r, cmp.Or(err, error(fault.New(fault.UnsafeGit, "this clone lacks commits that run %s was made from", name).Then("%s", spec.Command)))
		}
	}
	for _, file := range slices.Concat(configFiles, spec.Plan.Sources) {
		if info, err := os.Stat(filepath.Join(e.Repo.Root, file)); err == nil && info.ModTime().After(run.Started) {
			e.Notify(fmt.Sprintf("warning: %s has changed, and resume does not read it; to use it, stop this and run: %s", file, spec.Command))
		}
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
	_, err = r.collect()
	return err
}

// collect stores the approvals and answers for a run that is not going, and reports whether there were any.
func (r *Run) collect() (found bool, err error) {
	err = r.journal.Collect(func(sig state.Signal) error {
		found = true
		_, err := r.journal.Dispatch(sig)
		return err
	})
	return found, err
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
