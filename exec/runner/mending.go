package runner

import (
	"context"
	"errors"
	"slices"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// mending is one node's dealings with a red base.
type mending struct {
	runner *Runner
	base   *base
	work   *work.Work
	// gate is the red one that this node is mending, with the turn held, and from the tree that it began on.
	gate string
	from git.ID
	// calls counts the agent calls before that. A node that makes none has not shown that the base cannot be mended.
	calls int
	// borrowed says that the work holds another node's mend.
	borrowed bool
}

// precede comes before a fix for a refusal. If the gate is red on the base too, it waits for this node's turn
// to mend it. It reports true if it has applied another node's mend instead, and fails if that node gave up.
func (m *mending) precede(ctx context.Context, refusal *work.Refusal, gate *dag.Gate) (mended bool, err error) {
	// Once the work holds a mend of the base, what is still red is its own.
	if m.base == nil || gate == nil || refusal.NoFix || m.borrowed {
		return false, nil
	}
	name := m.work.Masker.String(gate.Command.String())
	if m.gate != "" {
		if m.gate == name {
			refusal.Why += alreadyRed
		}
		return false, nil
	}
	if err := m.base.await(ctx); err != nil {
		return false, err
	}
	defer func() {
		if m.gate == "" {
			m.base.release()
		}
	}()
	if red, err := m.isRed(ctx, *gate); err != nil || !red {
		return false, err
	}
	if len(m.base.mend) > 0 {
		m.borrowed, err = m.work.Borrow(ctx, m.base.mend)
		if err != nil || m.borrowed {
			return m.borrowed, err
		}
	}
	refusal.Why += alreadyRed
	if m.base.unmended != "" {
		return false, m.work.GiveUp(refusal)
	}
	m.gate = name
	m.from = m.work.Tree
	m.calls = len(m.work.Calls)
	return false, nil
}

const alreadyRed = ", and it already fails on the base"

// isRed tries a gate on the base, once for all nodes.
func (m *mending) isRed(ctx context.Context, gate dag.Gate) (bool, error) {
	key := gate.Dir + "\n" + gate.Command.String()
	if red, tried := m.base.red[key]; tried {
		return red, nil
	}
	m.work.Notef("trying that gate on the base")
	job := *m.work.Job
	job.Node = state.ResultVertex()
	job.Node.ID = "@base"
	job.Phase = dag.Phase{}
	// The gates before it may build what it needs.
	last := slices.IndexFunc(job.Plan.Gates, func(g dag.Gate) bool { return g.Is(gate) })
	job.Plan.Gates = slices.DeleteFunc(slices.Clone(job.Plan.Gates[:last+1]), func(g dag.Gate) bool {
		return g.Firing == dag.Terminal
	})
	// Whatever else keeps the gate from being tried there says nothing of it.
	results, _ := m.runner.try(ctx, &job, func(state.Event) {})
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	m.base.red[key] = len(results) == len(job.Plan.Gates) && !results[len(results)-1].Passed
	return m.base.red[key], nil
}

// end gives the turn back, with what has come of it. outcome is that of the node's checks.
func (m *mending) end(ctx context.Context, outcome error) error {
	if m.gate == "" {
		return outcome
	}
	defer m.base.release()
	stop, stopped := errors.AsType[*fault.Error](outcome)
	switch {
	case outcome == nil:
		var err error
		m.base.mend, err = m.work.EditsSince(ctx, m.from)
		return err
	case stopped && stop.Kind == fault.Gates && len(m.work.Calls) > m.calls:
		m.base.unmended = m.gate
	}
	return outcome
}
