package guard

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// Standing are the conflicts that a work has not resolved.
type Standing struct {
	// Marked have conflict markers left.
	Marked []git.Conflict
	// Unmarked are those that git could not mark, and that are neither changed since the merge nor settled.
	Unmarked []git.Conflict
}

// All returns the marked conflicts, and then the others.
func (s Standing) All() []git.Conflict { return slices.Concat(s.Marked, s.Unmarked) }

// Paths returns the paths of conflicts. A path that stands twice in a row, as with three sides, is given once.
func Paths(conflicts []git.Conflict) []string {
	var paths []string
	for _, c := range conflicts {
		paths = append(paths, c.Path)
	}
	return slices.Compact(paths)
}

// Involves reports whether one of conflicts is over path.
func Involves(conflicts []git.Conflict, path string) bool {
	return slices.ContainsFunc(conflicts, func(c git.Conflict) bool { return c.Path == path })
}

// FindStanding returns the conflicts of a checkpoint that its tree has not resolved.
func FindStanding(ctx context.Context, repo *git.Repo, work *record.Checkpoint) (Standing, error) {
	var standing Standing
	if len(work.Conflicts) == 0 {
		return standing, nil
	}
	objects := objectReader{repo: repo}
	conflicted := map[string]bool{}
	for _, c := range work.Conflicts {
		conflicted[c.Path] = true
		was := objects.read(string(work.Merged) + ":" + c.Path)
		now := objects.read(string(work.Tree) + ":" + c.Path)
		_, displaced := c.Displaced()
		switch {
		case displaced:
			if now.ID != "" {
				standing.Unmarked = append(standing.Unmarked, c)
			}
		case hasLabel(was.Data):
			// A heading's underline, or a test's fixture, looks like a marker too.
			ofTheSides := markers(objects.content(c.Ours.ID)) + markers(objects.content(c.Theirs.ID))
			if hasLabel(now.Data) || markers(now.Data) > ofTheSides {
				standing.Marked = append(standing.Marked, c)
			}
		case now.ID == was.ID && !slices.Contains(work.Settled, c.Path):
			standing.Unmarked = append(standing.Unmarked, c)
		}
	}
	// Markers that were moved to another file are still markers.
	changes, err := repo.Diff(ctx, work.Merged, work.Tree)
	first := work.Conflicts[0]
	for _, c := range changes {
		if !conflicted[c.Path] && hasLabel(objects.content(c.New)) && !hasLabel(objects.content(c.Old)) {
			moved := git.Conflict{Path: c.Path, Ours: first.Ours, Theirs: first.Theirs}
			standing.Marked = append(standing.Marked, moved)
		}
	}
	return standing, cmp.Or(err, objects.err)
}

// objectReader reads many objects, and keeps an error for the end.
type objectReader struct {
	repo *git.Repo
	err  error
}

func (r *objectReader) read(name string) git.Object {
	object, err := r.repo.Read(name)
	r.err = cmp.Or(r.err, err)
	return object
}

func (r *objectReader) content(blob git.ID) []byte { return r.read(string(blob)).Data }

func hasLabel(content []byte) bool {
	return bytes.Contains(content, []byte("<<<<<<< "+git.MarkerLabel)) ||
		bytes.Contains(content, []byte(">>>>>>> "+git.MarkerLabel))
}

// markers counts the lines of content that look like conflict markers.
func markers(content []byte) (n int) {
	for line := range strings.Lines(string(content)) {
		if IsMarker(line) {
			n++
		}
	}
	return n
}
