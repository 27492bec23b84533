package dialog

import (
	"context"
	"errors"
	"slices"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// CompleteHandoff asks once more for a handoff that lacks a heading, or the reason for a deviation.
func (d *Dialog) CompleteHandoff(ctx context.Context) error {
	if d.HandoffSettled {
		return nil
	}
	changes, err := d.Changes(ctx)
	if err != nil {
		return err
	}
	named := func(deviation record.Deviation) bool { return prompt.Names(d.Handoff, deviation.Path) }
	unnamed := slices.DeleteFunc(guard.Reconcile(d.Job.Phase.Files, changes), named)
	missing := prompt.MissingHeadings(d.Handoff)
	if len(missing)+len(unnamed) == 0 {
		d.HandoffSettled = true
		return nil
	}
	err = d.start(ctx, state.Handoff, prompt.AskHandoff(missing, unnamed))
	stop, stopped := errors.AsType[*fault.Error](err)
	if !stopped || ctx.Err() != nil || stop.Kind != fault.Agent && stop.Kind != fault.Limit {
		return err
	}
	// The work stands without a better handoff, and is flagged.
	d.Call = nil
	d.HandoffSettled = true
	return d.Save()
}

// replacesHandoff reports whether the reply to a step is the best account of the work so far.
func (d *Dialog) replacesHandoff(step state.Step, reply string) bool {
	missing := len(prompt.MissingHeadings(reply))
	switch {
	case d.role == Repairer || step == state.Work:
		return true
	case step == state.Handoff && missing < len(prompt.MissingHeadings(d.Handoff)):
		return true
	}
	return missing == 0
}
