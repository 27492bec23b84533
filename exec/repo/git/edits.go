package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Edit is the difference in one path, with the versions on both sides. One that is absent has no ID.
type Edit struct {
	Path   string `json:"path"`
	Before File   `json:"before,omitzero"`
	After  File   `json:"after,omitzero"`
	// Moved says that the path is gone because git finds its content under another.
	Moved bool `json:"-"`
}

// Edits lists the paths that differ between two trees or commits. A rename is two edits.
func (r *Repo) Edits(ctx context.Context, from, to ID) ([]Edit, error) {
	if from == to {
		return nil, nil
	}
	out, err := r.Run(ctx, "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "-M", string(from), string(to))
	if err != nil {
		return nil, err
	}
	edits, _ := parseEdits(fields(out))
	return edits, nil
}

// parseEdits reads entries of git's raw format for as long as there are any, and returns what follows them.
func parseEdits(words []string) (edits []Edit, rest []string) {
	for len(words) > 1 && strings.HasPrefix(strings.TrimPrefix(words[0], "\n"), ":") {
		// The two modes, the two objects, and a letter for what happened.
		info := strings.Fields(strings.TrimLeft(words[0], "\n:"))
		before, after := versionOf(info[0], info[2]), versionOf(info[1], info[3])
		if info[4][0] == 'R' {
			edits = append(edits, Edit{Path: words[1], Before: before, Moved: true}, Edit{Path: words[2], After: after})
			words = words[3:]
			continue
		}
		edits = append(edits, Edit{Path: words[1], Before: before, After: after})
		words = words[2:]
	}
	return edits, words
}

func versionOf(mode, id string) File {
	if mode == "000000" {
		return File{}
	}
	return File{Mode: mode, ID: ID(id)}
}

// Logged is a commit with what it changed.
type Logged struct {
	ID ID
	// Authored survives a rebase and a cherry-pick.
	Authored time.Time
	Message  string
	Edits    []Edit
}

// Log returns the commits that tip has and since lacks, each after its ancestors. It leaves out merges.
func (r *Repo) Log(ctx context.Context, tip, since ID) ([]Logged, error) {
	out, err := r.Run(ctx, "log", "-z", "--no-merges", "--topo-order", "--reverse", "--no-show-signature",
		"--no-color", "--no-notes", "--root", "--raw", "--no-abbrev", "--no-relative", "-M", "--format=%H%x00%at%x00%B",
		string(tip), "^"+string(since), "--")
	if err != nil {
		return nil, err
	}
	const headerWords = 3
	var log []Logged
	for words := strings.Split(out, "\x00"); len(words) >= headerWords; {
		seconds, _ := strconv.ParseInt(words[1], 10, 64)
		commit := Logged{ID: ID(strings.TrimSpace(words[0])), Authored: time.Unix(seconds, 0), Message: words[2]}
		commit.Edits, words = parseEdits(words[headerWords:])
		log = append(log, commit)
	}
	return log, nil
}

// Lookup returns the versions that a tree or commit has of the given paths. One that it lacks has no entry.
func (r *Repo) Lookup(ctx context.Context, tree ID, paths []string) (map[string]File, error) {
	// So many paths fit on any command line.
	const chunk = 200
	found := map[string]File{}
	for paths := range slices.Chunk(paths, chunk) {
		args := []string{"--literal-pathspecs", "ls-tree", "-z", "--full-tree", string(tree), "--"}
		out, err := r.Run(ctx, append(args, paths...)...)
		if err != nil {
			return nil, err
		}
		for _, entry := range fields(out) {
			info, path, _ := strings.Cut(entry, "\t")
			if parts := strings.Fields(info); parts[1] != "tree" {
				found[path] = File{Mode: parts[0], ID: ID(parts[2])}
			}
		}
	}
	return found, nil
}
