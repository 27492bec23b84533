package guard

import (
	"bytes"
	"context"
	"slices"

	"phax.dev/phax/exec/repo/git"
)

// Standing returns the conflicts that tree has not resolved: those with markers
// left, and those that git could not mark and that are neither changed since the
// merge gave the tree merged, nor among the settled paths.
func Standing(ctx context.Context, repo *git.Repo, conflicts []git.Conflict, merged, tree git.ID, settled []string) (marked, unmarked []git.Conflict, err error) {
	if len(conflicts) == 0 {
		return nil, nil, nil
	}
	var readErr error
	read := func(name string) git.Object {
		obj, err := repo.Read(name)
		if err != nil {
			readErr = err
		}
		return obj
	}
	conflicted := map[string]bool{}
	for _, c := range conflicts {
		conflicted[c.Path] = true
		was, now := read(string(merged)+":"+c.Path), read(string(tree)+":"+c.Path)
		// A heading's underline, or a test's fixture, looks like a marker too.
		innocent := markers(read(string(c.Ours.ID)).Data) + markers(read(string(c.Theirs.ID)).Data)
		switch _, displaced := c.Displaced(); {
		case displaced:
			if now.ID != "" {
				unmarked = append(unmarked, c)
			}
		case hasLabel(was.Data):
			if hasLabel(now.Data) || markers(now.Data) > innocent {
				marked = append(marked, c)
			}
		case now.ID == was.ID && !slices.Contains(settled, c.Path):
			unmarked = append(unmarked, c)
		}
	}
	// Markers that were moved to another file are still markers.
	changes, err := repo.Diff(ctx, merged, tree)
	for _, c := range changes {
		if !conflicted[c.Path] && hasLabel(read(string(c.New)).Data) && !hasLabel(read(string(c.Old)).Data) {
			marked = append(marked, git.Conflict{Path: c.Path, Ours: conflicts[0].Ours, Theirs: conflicts[0].Theirs})
		}
	}
	if err == nil {
		err = readErr
	}
	return marked, unmarked, err
}

func hasLabel(content []byte) bool {
	return bytes.Contains(content, []byte("<<<<<<< "+git.MarkerLabel)) || bytes.Contains(content, []byte(">>>>>>> "+git.MarkerLabel))
}

// markers counts the lines of content that look like conflict markers.
func markers(content []byte) (n int) {
	for line := range bytes.Lines(content) {
		word, _, _ := bytes.Cut(bytes.TrimRight(line, "\r\n"), []byte(" "))
		// An attribute can make markers longer than seven.
		if len(word) >= 7 && bytes.ContainsAny(word[:1], "<|=>") && bytes.Count(word, word[:1]) == len(word) {
			n++
		}
	}
	return n
}
