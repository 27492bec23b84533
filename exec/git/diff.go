package git

import (
	"context"
	"strings"
)

// File is an entry of a tree.
type File struct {
	Path string `json:"path,omitempty"`
	Mode string `json:"mode,omitempty"`
	ID   ID     `json:"id,omitempty"`
}

// IsSubmodule reports whether f names a commit of another repository.
func (f File) IsSubmodule() bool { return f.Mode == "160000" }

// Files lists every file of a tree or commit.
func (r *Repo) Files(ctx context.Context, tree ID) ([]File, error) {
	out, err := r.Run(ctx, "ls-tree", "-r", "-z", "--full-tree", string(tree))
	var files []File
	for _, entry := range fields(out) {
		info, path, _ := strings.Cut(entry, "\t")
		parts := strings.Split(info, " ")
		files = append(files, File{Path: path, Mode: parts[0], ID: ID(parts[2])})
	}
	return files, err
}

// Action is what a change does to a path. A rename is a Deleted and a Created.
type Action string

// The actions.
const (
	Created Action = "created"
	Edited  Action = "edited"
	Deleted Action = "deleted"
)

// Change is the difference in one path between two trees.
type Change struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
	Old    ID     `json:"-"`
	New    ID     `json:"-"`
}

// Diff lists the paths that differ between two trees or commits.
func (r *Repo) Diff(ctx context.Context, from, to ID) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	out, err := r.Run(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", string(from), string(to))
	var changes []Change
	for entries := fields(out); len(entries) >= 2; entries = entries[2:] {
		info := strings.Split(entries[0], " ")
		c := Change{Path: entries[1], Action: Edited, Old: ID(info[2]), New: ID(info[3])}
		switch info[4] {
		case "A":
			c.Action, c.Old = Created, ""
		case "D":
			c.Action, c.New = Deleted, ""
		}
		changes = append(changes, c)
	}
	return changes, err
}

// Independent returns the commits that are not ancestors of another among them.
func (r *Repo) Independent(ctx context.Context, commits []ID) (map[ID]bool, error) {
	args := []string{"merge-base", "--independent"}
	for _, c := range commits {
		args = append(args, string(c))
	}
	out, err := r.Run(ctx, args...)
	independent := map[ID]bool{}
	for id := range strings.FieldsSeq(out) {
		independent[ID(id)] = true
	}
	return independent, err
}
