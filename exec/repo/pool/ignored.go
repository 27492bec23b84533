package pool

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// addedToGit returns the paths in the indexes that others write: the worktree's own, and the sandbox's.
func (s *Slot) addedToGit() []string {
	return slices.Concat(
		s.worktree.IndexedPaths(filepath.Join(s.meta.GitDir, "index")),
		s.worktree.IndexedPaths(filepath.Join(s.Private(), "repo", ".git", "index")),
	)
}

// forceAdded returns the files at or under the ignored paths that somebody has added to git all the same.
func (s *Slot) forceAdded(ignored []string) []string {
	if len(ignored) == 0 {
		return nil
	}
	isIgnored := map[string]bool{}
	for _, p := range ignored {
		isIgnored[strings.TrimSuffix(p, "/")] = true
	}
	var added []string
	for _, p := range s.addedToGit() {
		if isUnder(isIgnored, p) && s.mayStage(p) {
			added = append(added, p)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(added)))
}

// isUnder reports whether paths holds p or a folder above it.
func isUnder(paths map[string]bool, p string) bool {
	for !paths[p] {
		slash := strings.LastIndexByte(p, '/')
		if slash < 0 {
			return false
		}
		p = p[:slash]
	}
	return true
}

// mayStage reports whether p is a file or link of the worktree itself, reached through no link, and no copy.
func (s *Slot) mayStage(p string) bool {
	if !fs.ValidPath(p) || slices.Contains(strings.Split(p, "/"), ".git") {
		return false
	}
	full := filepath.Join(s.Path, p)
	if info, err := os.Lstat(full); err != nil || info.Mode().Type()&^fs.ModeSymlink != 0 {
		return false
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(full)); err != nil || dir != filepath.Dir(full) {
		return false
	}
	return !slices.Contains(s.meta.Copied, p) && !s.inSubmodule(p)
}

// newSources returns the files at or under paths that were written since the ignored
// files were last accounted for, but for those that are plainly build output.
func (s *Slot) newSources(paths []string) (sources []string) {
	since := seenStamp.time(s.Path)
	if since.IsZero() {
		return nil
	}
	output := s.outputs()
	for _, p := range paths {
		sources = append(sources, s.newSourcesAt(path.Clean(p), since, output)...)
	}
	return sources
}

func (s *Slot) newSourcesAt(top string, since time.Time, output outputs) (sources []string) {
	// Only a tool fills one ignored folder with more files than this.
	const mostWritten = 200
	// A folder that cannot be read holds nothing that could be saved.
	_ = filepath.WalkDir(filepath.Join(s.Path, top), func(full string, entry fs.DirEntry, err error) error {
		p := strings.TrimPrefix(full, s.Path+"/")
		switch {
		case err != nil || entry.IsDir() && output.hasFolder(p):
			return fs.SkipDir
		case entry.IsDir() || !touchedSince(full, since) || output.hasFile(p):
		case s.mayStage(p) && isText(full):
			sources = append(sources, p)
		}
		if len(sources) > mostWritten {
			sources = nil
			return fs.SkipAll
		}
		return nil
	})
	return sources
}
