package dialog

import (
	"context"
	"errors"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// Fix has the agent mend what a check has refused, or gives up if its attempts are used or it changes nothing.
// note goes into the prompt after the refusal.
func (d *Dialog) Fix(ctx context.Context, refusal *work.Refusal, note string) error {
	attempts := d.Job.Phase.MaxFixAttempts
	// A person may know better, and say so.
	if d.Fixes >= attempts || refusal.NoFix && d.advice() == "" {
		return d.GiveUp(refusal)
	}
	before := d.Tree
	if err := d.repair(ctx, state.Fix, prompt.Fix(refusal.Why, refusal.Output)+note, refusal); err != nil {
		return err
	}
	switch {
	case d.Tree != before:
	case d.Job.Escalation != nil && d.Fixes < attempts:
		// The stronger model, which makes the last fix, still gets its turn.
		d.Fixes = attempts - 1
	case !refusal.OutsideTree:
		refusal.Why += ", and the fix changed nothing"
		return d.GiveUp(refusal)
	}
	return nil
}

// repair makes the call for a conflict or a refusal, which stands as it is if no agent is to be had.
func (d *Dialog) repair(ctx context.Context, step state.Step, text string, cause *work.Refusal) error {
	err := d.start(ctx, step, text+prompt.Advice(d.advice()))
	if stop, ok := errors.AsType[*fault.Error](err); ok && stop.Kind == fault.Preflight {
		cause.Why += "; no agent can repair it: " + stop.Message
		return d.GiveUp(cause)
	}
	return err
}

// advice returns what a person told the node after it failed.
func (d *Dialog) advice() string {
	if q := d.Job.Node.Question; q.Text == "" {
		return q.Answer
	}
	return ""
}
