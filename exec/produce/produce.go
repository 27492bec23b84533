// Package produce holds what makes a node's change. A new kind of node is a file
// with a Producer in it, and a line in kinds.
package produce

import (
	"context"
	"errors"
	"fmt"

	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// Producer makes the change of one work.
type Producer interface {
	// Ready returns what stands in the way of making the change anew. The work has no worktree yet.
	Ready(ctx context.Context) error
	// Begin makes the work's checkpoint on a new input, with as much of the earlier work as can be carried there.
	Begin(ctx context.Context, input work.Input) error
	// Produce does one of the stages before work.Checking.
	Produce(ctx context.Context, stage work.Stage) error
	// Terms says what the checks are to hold the work to.
	Terms() check.Terms
	// Mend changes the work so that it may pass what has refused it, or gives up. No stored fix has helped.
	Mend(ctx context.Context, refusal *work.Refusal) error
	// Conclude adds to the record of work that has passed what only its producer
	// knows. It fails if the work is not what the node was to make.
	Conclude(ctx context.Context, rec *record.Record) error
}

// Kind is how the nodes of one kind are produced.
type Kind struct {
	New func(*work.Work) Producer
	// Repeats says that the change follows from the definition and the input, at no cost.
	// It is then made again on another input, and its work id is its definition.
	Repeats bool
	// Original says that the change cannot be made again, so that it is kept as it first passed.
	Original bool
	// KeepsWorktree says that the run goes on to use the worktree of work that has passed.
	KeepsWorktree bool
}

var kinds = map[state.Kind]Kind{
	state.AgentPhase:   {New: newAgentPhase, Original: true},
	state.CommandPhase: {New: newCommandPhase, Repeats: true},
	state.Join:         {New: newJoin},
	state.ResultKind:   {New: newResult, KeepsWorktree: true},
}

// KindOf returns how a job is produced. It fails for a job that a later version has sent.
func KindOf(job *work.Job) (Kind, error) {
	kind, known := kinds[job.Node.Kind]
	if !known {
		return Kind{}, fmt.Errorf("this version of phax knows no node of the kind %q", job.Node.Kind)
	}
	return kind, nil
}

// setUpToMake runs setup before the change is made, when its failure cannot be the work's fault.
func setUpToMake(ctx context.Context, w *work.Work) error {
	err := w.SetUp(ctx)
	if err == nil {
		return nil
	}
	// With a checkpoint, resume picks up a person's fix.
	return errors.Join(work.AsFault(err, fault.Other), w.Save())
}
