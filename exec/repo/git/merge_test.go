package git_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/git/gittest"
)

// branchOff returns a child of from, with files changed.
func branchOff(repo gittest.Repo, from git.Commit, files gittest.Files) git.Commit {
	repo.Git("switch", "-q", "--detach", string(from.ID))
	return repo.Commit(files)
}

// describe returns each conflict's path, and what each side has there.
func describe(t *testing.T, repo gittest.Repo, conflicts []git.Conflict) []string {
	side := func(v git.Version) string {
		if v.ID == "" {
			return v.Side + " has none"
		}
		blob, err := repo.Read(string(v.ID))
		gittest.Check(t, err)
		return fmt.Sprintf("%s has %s", v.Side, blob.Data)
	}
	var lines []string
	for _, c := range conflicts {
		path := c.Path
		if belongs, displaced := c.Displaced(); displaced {
			path = "displaced " + belongs
		}
		lines = append(lines, path+": "+side(c.Ours)+", "+side(c.Theirs))
	}
	return lines
}

func TestMerge(t *testing.T) {
	type files = gittest.Files
	const gone, marked = gittest.Removed, "<<<<<<< worktree/left\nL\n=======\nR\n>>>>>>> worktree/right\n"
	for _, c := range []struct {
		name                    string
		base, left, right, want files
		conflicts               []string
	}{
		{
			name: "other lines",
			base: files{"f": "1\n2\n3\n"}, left: files{"f": "L\n2\n3\n"}, right: files{"f": "1\n2\nR\n"},
			want: files{"f": "L\n2\nR\n"},
		},
		{
			name: "the same change",
			base: files{"f": "1"}, left: files{"f": "2"}, right: files{"f": "2"},
			want: files{"f": "2"},
		},
		{
			name: "renamed and edited",
			base: files{"f": "1\n2\n"}, left: files{"f": gone, "g": "1\n2\n"}, right: files{"f": "1\nR\n"},
			want: files{"g": "1\nR\n"},
		},
		{
			name: "a driver of git's",
			base: files{".gitattributes": "f merge=union"}, left: files{"f": "L\n"}, right: files{"f": "R\n"},
			want: files{".gitattributes": "f merge=union", "f": "L\nR\n"},
		},
		{
			name: "the same line",
			base: files{"a\tb c": "1"}, left: files{"a\tb c": "L"}, right: files{"a\tb c": "R"},
			want:      files{"a\tb c": marked},
			conflicts: []string{"a\tb c: left has L, right has R"},
		},
		{
			name: "both added",
			left: files{"f": "L", "g": "L"}, right: files{"f": "R", "g": "R"},
			want:      files{"f": marked, "g": marked},
			conflicts: []string{"f: left has L, right has R", "g: left has L, right has R"},
		},
		{
			name: "deleted and edited",
			base: files{"f": "1"}, left: files{"f": gone}, right: files{"f": "R"},
			want:      files{"f": "R"},
			conflicts: []string{"f: left has none, right has R"},
		},
		{
			name: "binary",
			base: files{"f": "\x001"}, left: files{"f": "\x00L"}, right: files{"f": "\x00R"},
			want:      files{"f": "\x00L"},
			conflicts: []string{"f: left has \x00L, right has \x00R"},
		},
		{
			name: "renamed differently",
			base: files{"f": "1"}, left: files{"f": gone, "l": "1"}, right: files{"f": gone, "r": "1"},
			want:      files{"l": "1", "r": "1"},
			conflicts: []string{"l: left has 1, right has none", "r: left has none, right has 1"},
		},
		{
			name: "new in a renamed folder",
			base: files{"old/f": "1"}, left: files{"old": gone, "new/f": "1"}, right: files{"old/g": "R"},
			want:      files{"new/f": "1", "new/g": "R"},
			conflicts: []string{"new/g: left has R, right has R"},
		},
		{
			name: "a new folder in a renamed folder",
			base: files{"old/f": "1"}, left: files{"old": gone, "new/f": "1"}, right: files{"old/sub/g": "R"},
			want:      files{"new/f": "1", "old/sub/g": "R"},
			conflicts: []string{"old/sub/g: left has R, right has R"},
		},
		{
			name:      "new in a folder that was split",
			base:      files{"old/f": "1", "old/g": "2"},
			left:      files{"old/h": "L"},
			right:     files{"old": gone, "a/f": "1", "b/g": "2"},
			want:      files{"a/f": "1", "b/g": "2", "old/h": "L"},
			conflicts: []string{"old/h: left has L, right has L"},
		},
		{
			name: "new in a folder that was emptied",
			base: files{"old/f": "1"}, left: files{"old": gone}, right: files{"old/g": "R"},
			want: files{"old/g": "R"},
		},
		{
			name: "a file and a folder",
			left: files{"f": "L"}, right: files{"f/g": "R"},
			want:      files{"f~worktree_left": "L", "f/g": "R"},
			conflicts: []string{"displaced f: left has L, right has none"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			repo := newRepo(t)
			base := repo.Commit(c.base)
			left := git.Side{Commit: branchOff(repo, base, c.left).ID, Name: "left"}
			right := git.Side{Commit: branchOff(repo, base, c.right).ID, Name: "right"}
			refs := repo.Git("for-each-ref")
			tree, conflicts, err := checkOut(t, repo, base).Merge(t.Context(), left, right)
			gittest.Check(t, err)
			if got := repo.Content(tree); !maps.Equal(got, c.want) {
				t.Errorf("the merge holds %q, want %q", got, c.want)
			}
			if got := describe(t, repo, conflicts); !slices.Equal(got, c.conflicts) {
				t.Errorf("the conflicts are %q, want %q", got, c.conflicts)
			}
			if after := repo.Git("for-each-ref"); after != refs {
				t.Errorf("the user's refs are now\n%s", after)
			}
		})
	}
}

func TestCarryTakesOnlyTheChange(t *testing.T) {
	repo := newRepo(t)
	root := repo.Commit(gittest.Files{"f": "1"})
	oldBase := repo.Commit(gittest.Files{"only-on-the-old-base": ""})
	work := git.Side{Commit: repo.Commit(gittest.Files{"f": "work"}).ID, Name: "phase"}
	worktree := checkOut(t, repo, root)

	harmless := git.Side{Commit: branchOff(repo, root, gittest.Files{"new": ""}).ID, Name: "base"}
	tree, conflicts, err := worktree.Carry(t.Context(), oldBase.ID, harmless, work)
	gittest.Check(t, err)
	want := gittest.Files{"f": "work", "new": ""}
	if got := repo.Content(tree); !maps.Equal(got, want) || conflicts != nil {
		t.Errorf("got %q with the conflicts %v, want %q", got, conflicts, want)
	}

	// A repair is replayed only if the same conflict gives the same tree, whatever the commits.
	var trees []git.ID
	for _, parent := range []git.Commit{root, branchOff(repo, root, nil)} {
		clashing := git.Side{Commit: branchOff(repo, parent, gittest.Files{"f": "moved"}).ID, Name: "base"}
		tree, conflicts, err := worktree.Carry(t.Context(), oldBase.ID, clashing, work)
		gittest.Check(t, err)
		if got := describe(t, repo, conflicts); !slices.Equal(got, []string{"f: base has moved, phase has work"}) {
			t.Errorf("the conflicts are %q", got)
		}
		trees = append(trees, tree)
	}
	if trees[0] != trees[1] {
		t.Errorf("one conflict gave %q and %q", repo.Content(trees[0]), repo.Content(trees[1]))
	}
}
