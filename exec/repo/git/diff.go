package git

import (
	"context"
	"errors"
	"fmt"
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
func (r *Repo) Files(ctx context.Context, tree ID) ([]File, error) { return r.filesAt(ctx, tree, nil) }

// filesAt lists the files of a tree that are at or under one of paths. With no paths it lists all.
func (r *Repo) filesAt(ctx context.Context, tree ID, paths []string) ([]File, error) {
	args := []string{"ls-tree", "-r", "-z", "--full-tree", string(tree), "--"}
	for _, p := range paths {
		args = append(args, ":(literal)"+p)
	}
	out, err := r.Run(ctx, args...)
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
func (r *Repo) Diff(ctx context.Context, from, to ID) (changes []Change, err error) {
	if from == to || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	for _, id := range []*ID{&from, &to} {
		tree, err := r.Read(string(*id) + "^{tree}")
		if err != nil {
			return nil, err
		}
		if tree.ID == "" {
			return nil, fmt.Errorf("the repository has no tree %s", *id)
		}
		*id = tree.ID
	}
	err = r.differ.talk(func() error {
		// git repeats the two trees, lists the changes, and repeats a line that names no object.
		out := r.differ.out
		if _, err := r.differ.ask(fmt.Sprintf("%s %s\n.\n", from, to)); err != nil {
			return err
		}
		for {
			if next, err := out.ReadByte(); err != nil || next != ':' {
				_, endErr := out.ReadString('\n')
				return errors.Join(err, endErr)
			}
			info, infoErr := out.ReadString(0)
			path, pathErr := out.ReadString(0)
			if err := errors.Join(infoErr, pathErr); err != nil {
				return err
			}
			changes = append(changes, changeOf(strings.Split(info, " "), path[:len(path)-1]))
		}
	})
	return changes, err
}

// changeOf reads the two modes, two objects and status letter of git's raw format.
func changeOf(info []string, path string) Change {
	switch info[4][0] {
	case 'A':
		return Change{Path: path, Action: Created, New: ID(info[3])}
	case 'D':
		return Change{Path: path, Action: Deleted, Old: ID(info[2])}
	}
	return Change{Path: path, Action: Edited, Old: ID(info[2]), New: ID(info[3])}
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

// Paths returns the paths of changes.
func Paths(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}
