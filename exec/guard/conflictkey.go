package guard

import (
	"context"
	"slices"
	"strings"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// Identity tells a conflict from others, whichever node meets it and whatever its sides are called.
type Identity struct {
	// Key is the same for the same conflict. Changes elsewhere in the file leave it as it is.
	Key string
	// File is the path's version in the merged tree, with any markers in a form that names no side.
	File git.File
}

// Identify returns the identity of each path among conflicts, whose merge gave the tree merged.
func Identify(
	ctx context.Context, repo *git.Repo, conflicts []git.Conflict, merged git.ID,
) (map[string]Identity, error) {
	files, err := repo.Lookup(ctx, merged, Paths(conflicts))
	if err != nil {
		return nil, err
	}
	sides := map[string][]string{}
	for _, c := range conflicts {
		sides[c.Path] = append(sides[c.Path], c.Ours.Mode+string(c.Ours.ID), c.Theirs.Mode+string(c.Theirs.ID))
	}
	identities := map[string]Identity{}
	for path, parts := range sides {
		file := files[path]
		blob, err := repo.Read(string(file.ID))
		if err != nil {
			return nil, err
		}
		slices.Sort(parts)
		if hasLabel(blob.Data) {
			var plain string
			plain, parts = withoutSideNames(string(blob.Data))
			file.ID, err = repo.WriteBlob(strings.NewReader(plain))
			if err != nil {
				return nil, err
			}
		}
		// The name under which git has moved a file aside holds that of its side.
		name, _ := git.Conflict{Path: path}.Displaced()
		identities[path] = Identity{Key: record.Digest(append(parts, name)...), File: file}
	}
	return identities, nil
}

// withoutSideNames returns text with each conflict's sides in sorted order, between markers
// with no label, and those conflicts. What both sides came from is left out, as git does by default.
func withoutSideNames(text string) (plain string, hunks []string) {
	var out strings.Builder
	// open holds the conflicts that have begun. A third side's may lie within that of the first two.
	var open []*hunk
	write := func(text string) {
		if len(open) == 0 {
			out.WriteString(text)
		} else {
			open[len(open)-1].write(text)
		}
	}
	for line := range strings.Lines(text) {
		mark := markOf(line)
		switch {
		case mark == '<' && strings.Contains(line, git.MarkerLabel):
			open = append(open, new(hunk))
		case len(open) == 0:
			write(line)
		case mark == '>' && strings.Contains(line, git.MarkerLabel):
			closed := open[len(open)-1].String()
			open = open[:len(open)-1]
			hunks = append(hunks, closed)
			write(closed)
		case !open[len(open)-1].turnsAt(mark):
			write(line)
		}
	}
	// A conflict that never ends is no conflict that git wrote.
	if len(open) > 0 {
		return text, []string{text}
	}
	return out.String(), hunks
}

// hunk is one conflict in a file.
type hunk struct {
	// parts are our side, the common base and their side, and at is the one being read.
	parts [3]strings.Builder
	at    int
}

const ours, common, theirs = 0, 1, 2

func (h *hunk) write(text string) { h.parts[h.at].WriteString(text) }

// turnsAt moves on to the part that a marker starts, and reports whether it starts one.
func (h *hunk) turnsAt(mark byte) bool {
	switch {
	case mark == '|' && h.at == ours:
		h.at = common
	case mark == '=' && h.at != theirs:
		h.at = theirs
	default:
		return false
	}
	return true
}

func (h *hunk) String() string {
	first, second := h.parts[ours].String(), h.parts[theirs].String()
	return "<<<<<<<\n" + min(first, second) + "=======\n" + max(first, second) + ">>>>>>>\n"
}

// IsMarker reports whether a line looks like a conflict marker.
func IsMarker(line string) bool { return markOf(line) != 0 }

// markOf returns the character of a line that looks like a conflict marker, or zero.
func markOf(line string) byte {
	word, _, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
	// An attribute can make markers longer than seven.
	if len(word) < 7 || !strings.ContainsAny(word[:1], "<|=>") || strings.Count(word, word[:1]) != len(word) {
		return 0
	}
	return word[0]
}
