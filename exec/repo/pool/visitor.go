package pool

import (
	"context"
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
)

// Nothing tells a person's file from one that a gate wrote at the same time. So where a person
// may be at work, whatever is not plainly build output is saved before it is removed or undone.

// mayHaveVisitor reports whether a person has been shown the way to the worktree.
func (s *Slot) mayHaveVisitor() bool {
	return s.meta.Activity != Resetting && (s.wasKept || exists(visitStamp.path(s.Path)))
}

// saveVisitorsEdits saves all that differs from the index, if a person may have written it.
func (s *Slot) saveVisitorsEdits(ctx context.Context) error {
	if !s.mayHaveVisitor() {
		return nil
	}
	scan, err := s.worktree.Scan(ctx)
	if err != nil {
		return err
	}
	return s.saveVisitorsFiles(ctx, scan)
}

// saveVisitorsFiles is saveVisitorsEdits for the paths of a scan.
func (s *Slot) saveVisitorsFiles(ctx context.Context, scan git.Scan) error {
	if !s.mayHaveVisitor() {
		return nil
	}
	foreign := s.foreign(nil)
	output := s.outputs()
	paths := s.newSources(scan.Ignored)
	for _, c := range scan.Changes {
		isOutput := c.Action == git.Created && (foreign[c.Path] || output.hasFile(c.Path))
		if !isOutput && s.mayStage(c.Path) {
			paths = append(paths, c.Path)
		}
	}
	ref, err := s.saveFiles(ctx, paths)
	if ref != "" {
		s.pool.Notify("written in " + s.Path + " while commands ran, so not committed: " +
			listed(paths) + "; saved as " + ref)
	}
	return err
}

// saveFiles puts the content of the index, with the given files added, under a
// new ref. It returns no ref if this process has saved them as they are already.
func (s *Slot) saveFiles(ctx context.Context, paths []string) (ref string, err error) {
	versions := make([]fileVersion, len(paths))
	for i, p := range paths {
		versions[i] = fileVersion{p, digestOfFile(filepath.Join(s.Path, p))}
	}
	if !slices.ContainsFunc(versions, func(v fileVersion) bool { return !s.savedFiles[v] }) {
		return "", nil
	}
	tree, err := s.worktree.TreeWith(ctx, created(paths))
	if err != nil {
		return "", err
	}
	ref, err = setAside(s.pool.repo, s.runName(), tree, s.meta.Head)
	if err != nil {
		return "", err
	}
	if s.savedFiles == nil {
		s.savedFiles = map[fileVersion]bool{}
	}
	for _, v := range versions {
		s.savedFiles[v] = true
	}
	return ref, nil
}

type fileVersion struct{ path, digest string }

// digestOfFile returns a digest of a file's content, or a link's target.
func digestOfFile(path string) string {
	if target, err := os.Readlink(path); err == nil {
		return target
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	// If the file cannot be read, git says so when it is saved.
	_, _ = io.Copy(hash, file)
	return string(hash.Sum(nil))
}

func created(paths []string) []git.Change {
	changes := make([]git.Change, len(paths))
	for i, p := range paths {
		changes[i] = git.Change{Path: p, Action: git.Created}
	}
	return changes
}

func listed(paths []string) string { return strings.Join(fault.FirstFew(paths), ", ") }
