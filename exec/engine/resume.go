package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/preflight"
	"phax.dev/phax/exec/run/state"
)

// Resume locks a run that has stopped, checks that it can go on, and returns it
// ready to Drive. The caller must Close the run.
func (e *Engine) Resume(ctx context.Context, name string, with state.RunResumed) (d *Driver, err error) {
	d = &Driver{engine: e, first: with}
	defer d.closeOn(&err)
	if err := d.open(name); err != nil {
		return d, err
	}
	run := d.journal.Run
	spec := with.Apply(*run.Spec)
	switch state.Reduce(run, state.Signal{Event: with}).Disposition {
	case state.Ignored:
		d.maker = &jobMaker{spec: &spec}
		return d, e.checkStillFinished(run)
	case state.Rejected:
		return d, fault.New(fault.Invalid, "run %s is archived", name).Then("%s", spec.Command)
	}
	if err := e.checkCommitsExist(run); err != nil {
		return d, err
	}
	e.warnOfEdits(run)
	graph := make([]state.Vertex, len(run.Nodes))
	for i, n := range run.Nodes {
		graph[i] = n.Vertex
	}
	// The run has its base, so changes in the checkout are nothing to it.
	const allowDirty = true
	if err := d.preflight(ctx, &spec, graph, allowDirty); err != nil {
		return d, err
	}
	return d, d.checkBranch(ctx, &spec, "phax resume "+name)
}

// checkStillFinished refuses to call a run finished whose branch has been moved since.
func (e *Engine) checkStillFinished(run *state.Run) error {
	spec := run.Spec
	tip, err := e.Repo.Read("refs/heads/" + spec.Branch())
	if err != nil || run.State != state.ReviewOpen || string(tip.ID) == run.Commit {
		return err
	}
	const moved = "run %s is finished, but %s is no longer at the commit that passed its gates"
	return fault.New(fault.UnsafeGit, moved, spec.Name, spec.Branch()).Then("%s", spec.Command)
}

func (e *Engine) checkCommitsExist(run *state.Run) error {
	for _, n := range run.Nodes {
		commit := run.Spec.Base
		if n.Result != nil {
			commit = n.Result.Record
		}
		found, err := e.Repo.Read(commit)
		if err != nil {
			return err
		}
		if found.ID == "" {
			return fault.New(fault.UnsafeGit, "this clone lacks commits that run %s was made from", run.Spec.Name).
				Then("%s", run.Spec.Command)
		}
	}
	return nil
}

// warnOfEdits names the plan and config files that have changed since the run started.
func (e *Engine) warnOfEdits(run *state.Run) {
	for _, file := range slices.Concat(preflight.ConfigFiles, run.Spec.Plan.Sources) {
		info, err := os.Stat(filepath.Join(e.Repo.Root, file))
		if err == nil && info.ModTime().After(run.Started) {
			const unread = "warning: %s has changed, and resume does not read it; to use it, stop this and run: %s"
			e.Notify(fmt.Sprintf(unread, file, run.Spec.Command))
		}
	}
}
