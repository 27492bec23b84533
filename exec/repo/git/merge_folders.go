package git

import (
	"context"
	"path"
	"strings"
)

// leftBehind returns the new files of each side that lie in a folder which the other side has
// renamed. git finds only those directly in such a folder, and none in a new folder below it.
func (m *merger) leftBehind(ctx context.Context) ([]string, error) {
	repo := m.worktree.Repo
	out, err := repo.Run(ctx, "merge-base", string(m.ours.Commit), string(m.theirs.Commit))
	if err != nil {
		return nil, err
	}
	base := ID(strings.TrimSpace(out))
	ours, err := repo.Diff(ctx, base, m.ours.Commit)
	if err != nil {
		return nil, err
	}
	theirs, err := repo.Diff(ctx, base, m.theirs.Commit)
	if err != nil {
		return nil, err
	}
	ofTheirs, err := repo.createdIn(mostlyMoved(ours), m.ours.Commit, theirs)
	if err != nil {
		return nil, err
	}
	ofOurs, err := repo.createdIn(mostlyMoved(theirs), m.theirs.Commit, ours)
	return append(ofOurs, ofTheirs...), err
}

// mostlyMoved returns the folders of whose deleted files most come back elsewhere, by content or by name.
func mostlyMoved(changes []Change) map[string]bool {
	newBlobs := map[ID]bool{}
	newNames := map[string]bool{}
	for _, c := range changes {
		if c.Action == Created {
			newBlobs[c.New] = true
			newNames[path.Base(c.Path)] = true
		}
	}
	lead := map[string]int{}
	for _, c := range changes {
		if c.Action != Deleted {
			continue
		}
		vote := -1
		if newBlobs[c.Old] || newNames[path.Base(c.Path)] {
			vote = 1
		}
		for dir := path.Dir(c.Path); dir != "."; dir = path.Dir(dir) {
			lead[dir] += vote
		}
	}
	moved := map[string]bool{}
	for dir, votes := range lead {
		moved[dir] = votes > 0
	}
	return moved
}

// createdIn returns the paths that changes create below one of the moved folders, if mover no longer has that.
func (r *Repo) createdIn(moved map[string]bool, mover ID, changes []Change) (paths []string, err error) {
	for _, c := range changes {
		for dir := path.Dir(c.Path); c.Action == Created && dir != "."; dir = path.Dir(dir) {
			if !moved[dir] {
				continue
			}
			folder, err := r.Read(string(mover) + ":" + dir)
			if err != nil {
				return nil, err
			}
			if folder.ID == "" {
				paths = append(paths, c.Path)
				break
			}
		}
	}
	return paths, nil
}
