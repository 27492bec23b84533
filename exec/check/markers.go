package check

import (
	"context"

	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/work"
)

// conflictMarkers refuses work in which a conflict that was resolved has its markers again.
type conflictMarkers struct{}

func (conflictMarkers) Key(*work.Job, *record.Key) {}

func (conflictMarkers) Judge(ctx context.Context, s *Subject) error {
	standing, err := s.Standing(ctx)
	if err != nil || len(standing.Marked) == 0 {
		return err
	}
	return &work.Refusal{Why: "conflict markers are back in " + listed(guard.Paths(standing.Marked))}
}
