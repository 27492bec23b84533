package check

import (
	"context"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// notEmpty stops a phase whose work is new and changes nothing. That is no refusal, since no fix would help.
type notEmpty struct{}

func (notEmpty) Key(*work.Job, *record.Key) {}

func (notEmpty) Judge(ctx context.Context, s *Subject) error { return s.NotEmpty(ctx) }

// NotEmpty is the check of that name alone, for before anything more is spent on the work.
func (s *Subject) NotEmpty(ctx context.Context) error {
	if !s.Terms.MustChange || s.Outcome != state.Ran || !s.IsEmpty() {
		return nil
	}
	// Edits in a submodule are a change, which another check refuses.
	edits, err := s.Slot.SubmoduleEdits(ctx)
	if err != nil || len(edits) > 0 {
		return err
	}
	if s.Fixes > 0 {
		if err := s.TakeBackRepairs(ctx); err != nil {
			return err
		}
	}
	const empty = "nothing was changed; if that is right, set allowEmpty: true and run the plan again"
	return fault.New(fault.NoChange, empty).
		Showing(s.WithDenials(s.Handoff)).
		Then("%s --force %s", s.Job.Command, s.Job.Node.ID)
}
