package check

import (
	"cmp"
	"context"
	"errors"

	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// lockFiles runs the lock commands if the work has changed a manifest, and makes their edits part of the work.
type lockFiles struct{}

func (lockFiles) Key(*work.Job, *record.Key) {}

func (lockFiles) Judge(ctx context.Context, s *Subject) error {
	config := &s.Job.Config
	if len(config.Commands.Lock) == 0 || !s.Terms.Relock {
		return nil
	}
	changed, err := s.Touches(ctx, cmp.Or(s.Locked, s.StartTree), config.Manifests)
	if err != nil || !changed {
		return err
	}
	s.StartStep(state.Setup)
	if err := s.Slot.Begin(pool.Testing); err != nil {
		return err
	}
	for _, c := range config.Commands.Lock {
		if err := s.RunConfigured(ctx, "the lock command", c); err != nil {
			return errors.Join(err, s.UndoCommands(context.WithoutCancel(ctx)))
		}
	}
	if err := s.Snapshot(ctx); err != nil {
		return err
	}
	s.Locked = s.Tree
	return s.Save()
}
