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

// Merge merges two commits without touching the worktree, whose attributes apply. The tree holds
// conflict markers where there are conflicts. A file of which its merge driver would drop a side
// is merged as plain text instead. A new file in a folder that the other side has renamed
// is a conflict over its place alone, in which both sides have the same version.
func (w *Worktree) Merge(ctx context.Context, ours, theirs Side) (ID, []Conflict, error) {
	m := merger{worktree: w, ours: ours, theirs: theirs}
	merged, err := m.mergeKeepingBothSides(ctx)
	if err != nil {
		return "", nil, err
	}
	leftBehind, err := m.leftBehind(ctx)
	if err != nil || merged.clean && len(leftBehind) == 0 {
		return merged.tree, nil, err
	}

	// Markers are labelled with the names that git was given. Names that stay the same
	// from run to run tell an agent which side is which, and let its repair be replayed.
	for _, side := range []Side{ours, theirs} {
		_, err := w.command().run(ctx, "update-ref", "refs/"+MarkerLabel+side.Name, string(side.Commit))
		if err != nil {
			return "", nil, err
		}
	}
	merged, err = m.mergeTree(ctx, m.guardDriver, MarkerLabel+ours.Name, MarkerLabel+theirs.Name)
	if err != nil {
		return "", nil, err
	}
	merged.inRenamedFolder = append(merged.inRenamedFolder, leftBehind...)
	conflicts, err := m.conflictsOf(ctx, merged)
	return merged.tree, conflicts, err
}

// merger is one merge of two sides.
type merger struct {
	worktree     *Worktree
	ours, theirs Side
	// asText are the paths whose merge driver must not run.
	asText []string
}

// mergeTree runs git's merge of two revisions, with each merge driver's command changed by wrap.
func (m *merger) mergeTree(ctx context.Context, wrap func(string) string, ours, theirs string) (mergeOutput, error) {
	cmd := m.worktree.command()
	// Only the people involved know whether a new file should follow its folder to a new name.
	cmd.settings = append(cmd.settings, "-c", "merge.directoryRenames=conflict", "-c", "merge.renames=true")
	for _, driver := range m.worktree.Repo.mergeDrivers() {
		cmd.settings = append(cmd.settings, "-c", driver.Key+"="+wrap(driver.Value))
	}
	out, err := cmd.run(ctx, "merge-tree", "--write-tree", "-z", ours, theirs)
	if err != nil && (!ExitedWith(err, 1) || out == "") {
		return mergeOutput{}, err
	}
	merged := parseMerge(out)
	merged.clean = err == nil
	return merged, nil
}

func (m *merger) conflictsOf(ctx context.Context, merged mergeOutput) ([]Conflict, error) {
	var conflicts []Conflict
	add := func(path string, ours, theirs File) {
		conflicts = append(conflicts, Conflict{path, Version{m.ours.Name, ours}, Version{m.theirs.Name, theirs}})
	}
	for _, u := range merged.unmerged {
		// A path that neither side has was renamed by both, and the conflict is in its two new names.
		if u.ours.ID != "" || u.theirs.ID != "" {
			add(u.path, u.ours, u.theirs)
		}
	}
	if len(merged.inRenamedFolder) == 0 {
		return conflicts, nil
	}
	files, err := m.worktree.Repo.filesAt(ctx, merged.tree, merged.inRenamedFolder)
	for _, f := range files {
		// No side has deleted such a file, so choosing either must keep it.
		version := File{Mode: f.Mode, ID: f.ID}
		i := slices.IndexFunc(conflicts, func(c Conflict) bool { return c.Path == f.Path })
		switch {
		case i < 0:
			add(f.Path, version, version)
		case conflicts[i].Ours.ID == "" || conflicts[i].Theirs.ID == "":
			conflicts[i].Ours.File = version
			conflicts[i].Theirs.File = version
		}
	}
	return conflicts, err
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
