package engine

import (
	"context"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// TryGates runs setup and all of a spec's gates, confined, on a commit as it is.
// Only the spec's name, config and gates matter. A failure is a fault.Gates.
func (e *Engine) TryGates(ctx context.Context, spec *state.Spec, rev string, emit func(state.Event)) ([]record.Gate, error) {
	commit, err := e.Repo.ReadCommit(rev)
	if err != nil {
		return nil, err
	}
	if commit.ID == "" {
		return nil, fault.New(fault.UnsafeGit, "%s names no commit", rev)
	}
	if _, err := sandbox.Check(ctx, e.Runner.Policy(spec.Config)); err != nil {
		return nil, err
	}
	return e.Runner.Try(ctx, &work.Job{
		Run: spec.Name, Node: state.Vertex{ID: "@gates", Kind: state.Final, For: "result"}, Plan: spec.Plan, Config: spec.Config,
		Parents: []work.Parent{{Commit: commit.ID, Tree: commit.Tree}},
	}, emit)
}
