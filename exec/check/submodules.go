package check

import (
	"context"

	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/work"
)

// submodules refuses edits inside a submodule, which would be lost with the worktree.
type submodules struct{}

func (submodules) Key(*work.Job, *record.Key) {}

func (submodules) Judge(ctx context.Context, s *Subject) error {
	inside, err := s.Slot.SubmoduleEdits(ctx)
	if err != nil || len(inside) == 0 {
		return err
	}
	return &work.Refusal{
		Why:         "no commit here can hold the changes inside a submodule: " + listed(inside),
		OutsideTree: true,
	}
}
