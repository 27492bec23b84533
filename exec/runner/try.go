package runner

import (
	"context"
	"errors"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// Try runs setup and the job's gates on its parent's commit as it is. It calls no
// agent and leaves no record. It returns the results of the gates that ran.
func (r *Runner) Try(ctx context.Context, job *Job, emit func(state.Event)) (results []record.Gate, err error) {
	t := r.newTask(job, emit)
	defer t.log.close()
	parent := job.Parents[0]
	t.work, t.startTree = &record.Checkpoint{Start: parent.Commit, Tree: parent.Tree}, parent.Tree
	if t.slot, err = r.pool.Acquire(ctx, pool.Owner{Run: job.Run, Node: "@try"}, parent.Tree); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, t.slot.Release()) }()
	if err := t.reset(ctx, parent.Commit, parent.Tree); err != nil {
		return nil, err
	}
	if len(job.gates()) == 0 {
		return nil, asFault(t.setUp(ctx), fault.Gates)
	}
	edits, err := t.runGates(ctx)
	if len(edits) > 0 {
		err = errors.Join(err, &refusal{why: "the gates edit " + changedPaths(edits) + ", so they did not judge the commit as it is"}, t.undoTools(ctx))
	}
	return t.results, asFault(err, fault.Gates)
}
