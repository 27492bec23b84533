package check

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// neededEdits returns the suspects' edits if the gates fail without them, and else none.
func (s *Subject) neededEdits(ctx context.Context, suspects []suspect) ([]record.TestEdit, error) {
	if len(suspects) == 0 {
		return nil, nil
	}
	s.Notef("running the gates without the fixes' edits of tests")
	undone, passed, err := s.tryWith(ctx, suspects, s.BeforeFixes, func(c suspect) git.Object { return c.before })
	if err != nil || passed {
		return nil, err
	}
	// If the input's own tests pass as they were, the fixes have only mended what the work did to them.
	if slices.ContainsFunc(suspects, func(c suspect) bool { return c.before.ID != c.Input.ID }) {
		s.Notef("running the gates with those tests as the input has them")
		_, passed, err = s.tryWith(ctx, suspects, s.StartTree, func(c suspect) git.Object { return c.Input })
		if err != nil || passed {
			return nil, err
		}
	}
	var edits []record.TestEdit
	for _, c := range suspects {
		edit, err := s.editOf(ctx, c, undone)
		if err != nil {
			return nil, err
		}
		edits = append(edits, edit)
	}
	return edits, nil
}

// tryWith runs the gates on the work with another version of each suspect's tests,
// and returns the tree that they were given. The files have the modes that they have in the tree from.
func (s *Subject) tryWith(
	ctx context.Context, suspects []suspect, from git.ID, version func(suspect) git.Object,
) (tried git.ID, passed bool, err error) {
	files, err := s.filesWith(ctx, suspects, from, version)
	if err != nil {
		return "", false, err
	}
	awaitNextSecond()
	tried, err = s.BeginTrial(ctx, files)
	if err == nil {
		passed, err = s.gatesPassOn(ctx, tried)
	}
	awaitNextSecond()
	return tried, passed, errors.Join(err, ctx.Err(), s.EndTrial(ctx))
}

// awaitNextSecond gives the next write of a file another time than the last. Python takes
// a file of the same size and second for unchanged, and would run the test that it has cached.
func awaitNextSecond() {
	// The clock that stamps files lags by a tick.
	const lag = 20 * time.Millisecond
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second + lag)))
}

func (s *Subject) filesWith(
	ctx context.Context, suspects []suspect, from git.ID, version func(suspect) git.Object,
) ([]git.File, error) {
	listing, err := s.Repo.Files(ctx, from)
	if err != nil {
		return nil, err
	}
	modes := map[string]string{}
	for _, f := range listing {
		modes[f.Path] = f.Mode
	}
	var files []git.File
	for _, c := range suspects {
		file := git.File{Path: c.Path, Mode: cmp.Or(modes[c.Path], "100644")}
		if content, exists := c.WithTestsOf(version(c)); exists {
			file.ID, err = s.Repo.WriteBlob(strings.NewReader(content))
			if err != nil {
				return nil, err
			}
		}
		files = append(files, file)
	}
	return files, nil
}

// gatesPassOn runs the gates on a tree that the worktree holds in place of the work.
func (s *Subject) gatesPassOn(ctx context.Context, tree git.ID) (bool, error) {
	emit := s.Emit
	defer func() { s.Emit = emit }()
	// A gate that fails here is no failure of the node.
	s.Emit = func(event state.Event) {
		if _, isVerdict := event.(state.GateFinished); !isVerdict {
			emit(event)
		}
	}
	// The trial has a checkpoint of its own, which is never saved.
	other := *s.Work
	other.Checkpoint = new(*s.Checkpoint)
	other.Tree = tree
	trial := &Subject{Work: &other, Terms: s.Terms, Turns: s.Turns}
	trial.Terms.SecondTry = false
	err := gates{}.Judge(ctx, trial)
	// As for the work itself, a formatter gets to make its edits first.
	if formatted, ok := errors.AsType[*edited](err); ok {
		other.Tree, err = s.Slot.Accept(ctx, formatted.changes)
		if err != nil {
			return false, err
		}
		err = gates{}.Judge(ctx, trial)
	}
	if _, stillEdits := errors.AsType[*edited](err); stillEdits || work.IsRefusal(err) {
		return false, nil
	}
	return err == nil, err
}
