package runner

import (
	"context"
	"errors"
	"slices"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// runGates runs the suite once. It removes the new files that the gates leave,
// and returns their edits of tracked files, which are still in the worktree.
func (t *task) runGates(ctx context.Context) ([]git.Change, error) {
	gates, err := t.dueGates(ctx)
	if t.results = nil; err != nil || len(gates) == 0 {
		return nil, err
	}
	if t.job.Node.Kind == state.Final {
		// The result must pass as a fresh clone would, without what earlier phases left.
		if err := t.startAfresh(ctx); err != nil {
			return nil, err
		}
	}
	if err := t.setUp(ctx); err != nil {
		return nil, err
	}
	t.step(state.Gates)
	release, err := t.gates.acquire(ctx, t.job.Config.GateJobs)
	if err != nil {
		return nil, err
	}
	if err = t.slot.Begin(pool.Testing); err == nil {
		err = t.asCommit(func() error { return t.runSuite(ctx, gates) })
	}
	release()
	if err != nil && !isRefusal(err) {
		return nil, errors.Join(err, t.undoTools(context.WithoutCancel(ctx)))
	}
	edits, sweepErr := t.slot.Sweep(ctx)
	if sweepErr == nil {
		sweepErr = t.slot.RestoreSubmodules(ctx)
	}
	if sweepErr == nil && len(edits) == 0 {
		sweepErr = t.slot.Saved(t.work.Tree)
	}
	if sweepErr != nil {
		return nil, sweepErr
	}
	return edits, err
}

// dueGates leaves out the gates of workspaces that a phase has not changed.
func (t *task) dueGates(ctx context.Context) ([]dag.Gate, error) {
	changes, err := t.diff(ctx)
	return slices.DeleteFunc(t.job.gates(), func(g dag.Gate) bool {
		return g.Dir != "" && g.Dir != "." && t.job.Node.Kind.IsPhase() &&
			!slices.ContainsFunc(changes, func(c git.Change) bool { return dag.Match(g.Dir, c.Path) })
	}), err
}

// runSuite stops at the first gate that fails.
func (t *task) runSuite(ctx context.Context, gates []dag.Gate) error {
	for _, g := range gates {
		if err := t.runGate(ctx, g); err != nil {
			return err
		}
	}
	return nil
}

func (t *task) runGate(ctx context.Context, g dag.Gate) error {
	in := invocation{what: "the gate", command: g.Command, dir: g.Dir, timeout: g.Timeout}
	var stdout boundedBuffer
	if g.Output == dag.Diagnostics {
		in.stdout = &stdout
	}
	began := time.Now()
	output, err := t.execute(ctx, in)
	refused, failed := errors.AsType[*refusal](err)
	if err != nil && !failed {
		return err
	}
	if findings := prompt.Findings(stdout.data); failed && findings != "" {
		refused.output = t.masker.String(findings)
	}
	result := record.Gate{
		Command: t.masker.String(g.Command.String()), Surface: g.Surface, Passed: !failed,
		Took: dag.Duration(time.Since(began).Round(time.Millisecond)), Output: output,
	}
	t.results = append(t.results, result)
	t.emit(state.GateFinished{Command: result.Command, Surface: result.Surface, Passed: result.Passed, Took: result.Took})
	return err
}
