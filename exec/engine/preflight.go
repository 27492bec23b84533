package engine

import (
	"context"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/preflight"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// subject returns a run, with its base, as the preflight sees it.
func (e *Engine) subject(spec *state.Spec, allowDirty bool) *preflight.Subject {
	return &preflight.Subject{
		Machine:    e.Runner.Machine,
		Spec:       spec,
		AllowDirty: allowDirty,
		Notify:     e.Notify,
		Routes: func(phase dag.Phase, choice dag.Choice) ([]providers.Route, error) {
			return e.routes(spec, phase, choice)
		},
	}
}

// CheckStart makes the checks that need no phases, for a request whose phases a model has yet to find.
func (e *Engine) CheckStart(ctx context.Context, req Request) error {
	spec, err := e.specFor(req)
	if err != nil {
		return err
	}
	return preflight.BeforePhases(ctx, e.subject(spec, req.AllowDirty))
}

// Refusal returns what the preflight of the predicted run would refuse it for. It leaves out the
// checks of the result branch, since those lock the worktrees of a run that may be going.
func (e *Engine) Refusal(ctx context.Context, p *Prediction) error {
	subject := e.subject(p.maker.spec, p.allowDirty)
	for _, f := range p.Forecasts {
		if f.Outcome != state.Cached {
			subject.Due = append(subject.Due, preflight.Due{Phase: p.maker.phase(f.ID), CallsAgent: f.callsAgent()})
		}
	}
	return subject.Pass(ctx, preflight.Work, preflight.Clean)
}
