package share

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// allowKey is the git setting by which a person says that one text is no secret. No agent can write it.
func allowKey(text string) string { return "phax." + record.Digest(text) + ".notsecret" }

// Allowed reports whether a person has said that a text which looks like a secret is none.
func Allowed(repo *git.Repo, text string) bool {
	config, _ := repo.Config()
	return config.Get(allowKey(text)) == "true"
}

// HowToAllow returns the sentence that says how to have a text Allowed. It does not show the text.
func HowToAllow(repo *git.Repo, text string) string {
	const how = "If it is no real secret, say so and try again: git -C %s config %s true"
	return fmt.Sprintf(how, dag.Quote(repo.Root), allowKey(text))
}

// harmless tells which finds a push may send all the same: those that are Allowed, and those that the remote
// has already, as with a test's key in a file that was edited, moved, copied or stored in a record.
type harmless struct {
	repo *git.Repo
	// edges are the remote's commits that the push builds on.
	edges []git.ID
	known map[string]bool
}

func (h *harmless) covers(ctx context.Context, path, text string) bool {
	if !h.known[text] {
		inSameFile := func(edge git.ID) bool { return path != "" && h.holds(string(edge)+":"+path, text) }
		inAnyFile := func(edge git.ID) bool { return h.treeHolds(ctx, edge, text) }
		h.known[text] = Allowed(h.repo, text) ||
			slices.ContainsFunc(h.edges, inSameFile) || slices.ContainsFunc(h.edges, inAnyFile)
	}
	return h.known[text]
}

func (h *harmless) holds(file, text string) bool {
	old, _ := h.repo.Read(file)
	return bytes.Contains(old.Data, []byte(text))
}

func (h *harmless) treeHolds(ctx context.Context, commit git.ID, text string) bool {
	// git searches by the line, and a private key has many. On standard input, no other process sees the text.
	firstLine, _, _ := strings.Cut(text, "\n")
	files, _ := h.repo.RunLines(ctx, []string{strings.TrimSpace(firstLine)},
		"grep", "--no-color", "--no-recurse-submodules", "-l", "-z", "-F", "-f", "-", string(commit), "--")
	for file := range strings.SplitSeq(files, "\x00") {
		if file != "" && h.holds(file, text) {
			return true
		}
	}
	return false
}
