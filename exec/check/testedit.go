package check

import (
	"context"
	"strings"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

// editOf describes what the work has in a suspect's file that the tree undone has not.
func (s *Subject) editOf(ctx context.Context, c suspect, undone git.ID) (record.TestEdit, error) {
	patch, err := s.Repo.Run(ctx, "--literal-pathspecs", "diff-tree", "-p", "--text", "--no-ext-diff", "--no-textconv",
		string(undone), string(s.Tree), "--", c.Path)
	if err != nil {
		return record.TestEdit{}, err
	}
	lines := strings.Split(strings.TrimSuffix(patch, "\n"), "\n")
	return record.TestEdit{
		TestEdit: state.TestEdit{Path: c.Path, Key: keyOfPatch(c.Path, lines), Diff: s.shownPatch(c.Path, lines)},
		Blob:     c.Now.ID,
		First:    s.IsFirstChange(),
	}, nil
}

// keyOfPatch digests each changed line with the line before it. So the key
// stays when the base changes elsewhere in the file, but not when the edit goes to another test.
func keyOfPatch(path string, lines []string) string {
	parts := []string{path}
	previous := ""
	for _, line := range lines {
		if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") {
			parts = append(parts, previous, line)
		}
		previous = ""
		if strings.HasPrefix(line, " ") {
			previous = line
		}
	}
	return record.Digest(parts...)
}

// shownPatch returns a patch as it is shown and stored.
func (s *Subject) shownPatch(path string, lines []string) string {
	const mostBytes = 4 << 10
	var shown []string
	for _, line := range lines {
		if strings.ContainsRune(line, 0) {
			return "the binary file " + path + " has changed"
		}
		if !strings.HasPrefix(line, "diff --git ") && !strings.HasPrefix(line, "index ") {
			shown = append(shown, line)
		}
	}
	text := s.Masker.String(strings.Join(shown, "\n"))
	if len(text) > mostBytes {
		text = text[:mostBytes] + "\n[the rest is left out]"
	}
	return strings.ToValidUTF8(text, "")
}
