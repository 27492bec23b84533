package check

import (
	"context"
	"slices"

	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/work"
)

// protectedPaths refuses a change of what the config protects, of the plan, or of what the gates run.
type protectedPaths struct{}

func (protectedPaths) Key(job *work.Job, key *record.Key) {
	key.Add("protect", work.DigestSet(job.Config.Protect))
}

func (protectedPaths) Judge(ctx context.Context, s *Subject) error {
	changes, err := s.Changes(ctx)
	if err != nil {
		return err
	}
	job := s.Job
	rules := guard.Rules{
		Protect:    slices.Concat(job.Config.Protect, job.Plan.Sources),
		Gates:      slices.Concat(job.Plan.Gates, job.Phase.Gates),
		Lifted:     slices.Concat(job.Phase.Files.All(), s.Terms.MayEdit),
		Exemptions: s.Exemptions,
		Dir:        s.Slot.Path,
	}
	rules.Deletable, err = s.Deletable(ctx)
	if err != nil {
		return err
	}
	breaches, err := rules.Breaches(ctx, s.Repo, changes, s.BeforeFixes, s.Tree)
	if err != nil {
		return err
	}
	const advice = "Undo this; `git show HEAD:PATH` prints a file as it was. " +
		"Only a phase whose files name the path may change it."
	return refuseFor(breaches, advice)
}
