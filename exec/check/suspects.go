package check

import (
	"bytes"
	"context"
	"path"
	"slices"

	"phax.dev/phax/exec/guard"
	"phax.dev/phax/exec/repo/git"
)

// suspect is a change in which a fix may have weakened a test.
type suspect struct {
	guard.TestChange
	// before is the file without what the fixes did to it.
	before git.Object
}

// suspects returns those of changes that the gates are to be tried without.
func (s *Subject) suspects(ctx context.Context, changes []guard.TestChange) (found []suspect, err error) {
	if len(changes) == 0 || len(s.Gates) == 0 {
		return nil, nil
	}
	fixes, err := s.Repo.Diff(ctx, s.BeforeFixes, s.Tree)
	if err != nil {
		return nil, err
	}
	blobsBefore := map[string]git.ID{}
	for _, fix := range fixes {
		blobsBefore[fix.Path] = fix.Old
	}
	for _, c := range changes {
		blob, fixed := blobsBefore[c.Path]
		if !fixed || s.isAllowed(c) {
			continue
		}
		before, byFix, err := s.beforeFixes(c, blob)
		if err != nil {
			return nil, err
		}
		if !byFix || !c.MayWeaken(before) {
			continue
		}
		harmless, err := s.reachesNoOldTest(c)
		if err != nil {
			return nil, err
		}
		if !harmless {
			found = append(found, suspect{TestChange: c, before: before})
		}
	}
	return found, nil
}

// beforeFixes returns a file as the work, a person or the resolution of its conflict left it, and whether
// a fix has changed it since. blob is its version in the tree before any fix.
func (s *Subject) beforeFixes(c guard.TestChange, blob git.ID) (before git.Object, byFix bool, err error) {
	before, err = s.readBlob(blob)
	if err != nil {
		return before, false, err
	}
	marked := bytes.Contains(before.Data, []byte("<<<<<<< "+git.MarkerLabel))
	conflicted := marked || guard.Involves(s.Conflicts, c.Path)
	for _, e := range slices.Backward(s.Exemptions) {
		// A merge call that edits a test with no conflict has done a fix's work.
		if e.Path == c.Path && (e.ByPerson || conflicted) {
			before, err = s.readBlob(e.ID)
			// No ref holds that version, so git gc may have taken it.
			if before.ID != e.ID {
				before = c.Input
			}
			return before, e.ID != c.Now.ID, err
		}
	}
	// A resolution that came back from a record has no exemption.
	return before, !marked, nil
}

// reachesNoOldTest reports whether a file bears only on a folder that the input lacks.
func (s *Subject) reachesNoOldTest(c guard.TestChange) (bool, error) {
	dir := path.Dir(c.Path)
	if dir == "." || !c.StaysInFolder() {
		return false, nil
	}
	folder, err := s.Repo.Read(string(s.StartTree) + ":" + dir)
	return folder.ID == "", err
}
