package git

import (
	"context"
	"slices"
	"strings"
)

// Side is one of the two commits of a merge.
type Side struct {
	Commit ID
	// Name labels the side's conflict markers. It must be valid in a ref.
	Name string
}

// Conflict is a path that a merge could not settle.
type Conflict struct {
	Path   string  `json:"path"`
	Ours   Version `json:"ours"`
	Theirs Version `json:"theirs"`
}

// Displaced returns where the file belongs, if git had to move it aside for the other side's folder.
func (c Conflict) Displaced() (path string, ok bool) {
	path, _, ok = strings.Cut(c.Path, "~"+strings.ReplaceAll(MarkerLabel, "/", "_"))
	return path, ok
}

// Version is a conflicted path as one side has it; the ID is empty if that side deleted it.
type Version struct {
	Side string `json:"side"`
	File
}

// MarkerLabel starts the name in every conflict marker that Merge writes.
const MarkerLabel = "worktree/"

// Merge merges two commits without touching the worktree, whose attributes apply.
// The tree holds conflict markers where there are conflicts.
func (w *Worktree) Merge(ctx context.Context, ours, theirs Side) (ID, []Conflict, error) {
	cmd := w.command()
	cmd.settings = append(cmd.settings, "-c", "merge.directoryRenames=false")
	if w.DriverShell != "" {
		cmd.settings = append(cmd.settings, w.Repo.driversThrough(w.DriverShell)...)
	}
	mergeTree := func(a, b string) ([]string, error) {
		out, err := cmd.run(ctx, "merge-tree", "--write-tree", "-z", "--no-messages", a, b)
		return fields(out), err
	}
	out, err := mergeTree(string(ours.Commit), string(theirs.Commit))
	if err == nil {
		return ID(out[0]), nil, nil
	}
	if !ExitedWith(err, 1) {
		return "", nil, err
	}

	// Markers are labelled with the names that git was given. Names that stay the same
	// from run to run tell an agent which side is which, and let its repair be replayed.
	for _, side := range []Side{ours, theirs} {
		if _, err := cmd.run(ctx, "update-ref", "refs/"+MarkerLabel+side.Name, string(side.Commit)); err != nil {
			return "", nil, err
		}
	}
	out, err = mergeTree(MarkerLabel+ours.Name, MarkerLabel+theirs.Name)
	if !ExitedWith(err, 1) || len(out) == 0 {
		return "", nil, err
	}
	return ID(out[0]), parseConflicts(out[1:], ours, theirs), nil
}

// parseConflicts reads merge-tree's entries, "MODE ID STAGE\tPATH", in which those of one path follow each other.
func parseConflicts(entries []string, ours, theirs Side) []Conflict {
	const oursStage, theirsStage = "2", "3"
	blank := Conflict{Ours: Version{Side: ours.Name}, Theirs: Version{Side: theirs.Name}}
	var conflicts []Conflict
	for _, entry := range entries {
		info, path, _ := strings.Cut(entry, "\t")
		if len(conflicts) == 0 || conflicts[len(conflicts)-1].Path != path {
			conflicts = append(conflicts, blank)
		}
		c := &conflicts[len(conflicts)-1]
		c.Path = path
		parts := strings.Split(info, " ")
		file := File{Mode: parts[0], ID: ID(parts[1])}
		switch parts[2] {
		case oursStage:
			c.Ours.File = file
		case theirsStage:
			c.Theirs.File = file
		}
	}
	// A path that neither side has was renamed by both, and the conflict is in its two new names.
	return slices.DeleteFunc(conflicts, func(c Conflict) bool { return c.Ours.ID == "" && c.Theirs.ID == "" })
}

// Carry applies the change from the commit base to the tree of theirs onto the tree of ours.
func (w *Worktree) Carry(ctx context.Context, base ID, ours, theirs Side) (ID, []Conflict, error) {
	// git 2.39 cannot be told the merge base, so both sides are made its children.
	for _, side := range []*Side{&ours, &theirs} {
		c, err := w.Repo.ReadCommit(string(side.Commit))
		if err != nil {
			return "", nil, err
		}
		side.Commit, err = w.Repo.WriteCommit(Commit{Tree: c.Tree, Parents: []ID{base}, Message: side.Name})
		if err != nil {
			return "", nil, err
		}
	}
	return w.Merge(ctx, ours, theirs)
}
