package check

import (
	"context"
	"errors"
	"slices"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/work"
)

// existingTests finds the edits of tests that the work owes its pass to, and the tests that it has dropped.
// It refuses nothing: a test may be wrong, and only a person can say so.
type existingTests struct{}

// Key adds nothing, since checking finished work again could not tell its fixes from the rest.
func (existingTests) Key(*work.Job, *record.Key) {}

func (existingTests) Judge(ctx context.Context, s *Subject) error {
	changes, err := s.testChanges(ctx)
	if err != nil {
		return err
	}
	suspects, err := s.suspects(ctx, changes)
	if err != nil {
		return err
	}
	needed, err := s.neededEdits(ctx, suspects)
	if err != nil {
		return err
	}
	s.testEdits = append(s.earlierEdits(changes, suspects), needed...)
	s.testFlags = s.flagsOfTests(changes)
	return nil
}

// testChanges returns the work's changes of the files that have to do with tests.
func (s *Subject) testChanges(ctx context.Context) (found []guard.TestChange, err error) {
	changes, err := s.Changes(ctx)
	if err != nil {
		return nil, err
	}
	tests := guard.TestsOf(&s.Job.Config)
	for _, c := range changes {
		kind := tests.Kind(c.Path)
		if kind == guard.NoTest {
			continue
		}
		input, inputErr := s.readBlob(c.Old)
		now, nowErr := s.readBlob(c.New)
		if err := errors.Join(inputErr, nowErr); err != nil {
			return nil, err
		}
		found = append(found, guard.TestChange{Path: c.Path, Kind: kind, Input: input, Now: now})
	}
	return found, nil
}

func (s *Subject) readBlob(id git.ID) (git.Object, error) {
	if id == "" {
		return git.Object{}, nil
	}
	return s.Repo.Read(string(id))
}

// isAllowed reports whether the phase's files cover a change, or a person has had the last word on it.
func (s *Subject) isAllowed(c guard.TestChange) bool {
	byPerson := func(e record.Exemption) bool { return e.ByPerson && e.Path == c.Path && e.ID == c.Now.ID }
	return dag.MatchAny(s.Job.Phase.Files.All(), c.Path) || slices.ContainsFunc(s.Exemptions, byPerson)
}

// earlierEdits returns the edits of the work's last record that this one must keep, since it cannot find them again.
func (s *Subject) earlierEdits(changes []guard.TestChange, suspects []suspect) (kept []record.TestEdit) {
	latest := s.Earlier.Latest
	if latest == nil || latest.WorkID != s.WorkID {
		return nil
	}
	for _, edit := range latest.TestEdits {
		i := slices.IndexFunc(changes, func(c guard.TestChange) bool { return c.Path == edit.Path })
		edit.Absent = i < 0 || s.isAllowed(changes[i])
		triedAgain := slices.ContainsFunc(suspects, func(c suspect) bool { return c.Path == edit.Path })
		if edit.First || !edit.Absent && !triedAgain && changes[i].Now.ID == edit.Blob {
			kept = append(kept, edit)
		}
	}
	return kept
}

// flagsOfTests tells a reviewer of the edits that need approval, and of the tests that other changes drop.
func (s *Subject) flagsOfTests(changes []guard.TestChange) (flags []string) {
	var held []string
	for _, edit := range s.testEdits {
		if !edit.Absent && !slices.Contains(held, edit.Path) {
			held = append(held, edit.Path)
		}
	}
	if len(held) > 0 {
		flags = append(flags, "the gates pass only with a fix's edit of "+listed(held))
	}
	isExempt := func(c guard.TestChange) bool { return s.isAllowed(c) || slices.Contains(held, c.Path) }
	for _, sentence := range fault.FirstFew(guard.LostTests(changes, isExempt)) {
		flags = append(flags, s.Masker.String(sentence))
	}
	return flags
}
