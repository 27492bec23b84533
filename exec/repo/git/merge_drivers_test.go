package git_test

import (
	"testing"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/git/gittest"
)

func TestMergeDriversDropNoSide(t *testing.T) {
	const (
		name   = "it's 100%A"
		base   = "a\nb\nc\n"
		marked = "<<<<<<< worktree/left\nL\n=======\nR\n>>>>>>> worktree/right\n"
		apart  = "L\nb\nR\n"
	)
	for _, c := range []struct {
		name, driver, left, right, want string
		conflict                        bool
	}{
		{name: "ours, apart", driver: "true", left: "L\nb\nc\n", right: "a\nb\nR\n", want: apart},
		{name: "theirs, apart", driver: "cp %B %A", left: "L\nb\nc\n", right: "a\nb\nR\n", want: apart},
		{name: "neither", driver: "cp %O %A", left: "L\nb\nc\n", right: "a\nb\nR\n", want: apart},
		{name: "nothing", driver: ": >%A", left: "L\nb\nc\n", right: "a\nb\nR\n", want: apart},
		{name: "a deletion", driver: "true", left: "L\nb\nc\n", right: "a\nb\n", want: "L\nb\n"},
		{name: "ours, clashing", driver: "true", left: "L\n", right: "R\n", want: marked, conflict: true},
		{name: "ours, binary", driver: "true", left: "\x00L", right: "\x00R", want: "\x00L", conflict: true},
		{
			name: "ours where they clash", driver: "git merge-file --ours %A %O %B",
			left: "L\nb\nc\n", right: "R\nb\nc\nd\n", want: marked + "b\nc\nd\n", conflict: true,
		},
		{name: "a union", driver: "git merge-file --union %A %O %B", left: "L\n", right: "R\n", want: "L\nR\n"},
		{name: "one side holds both", driver: "sort -u -o %A %A %B", left: "L\nR\n", right: "R\n", want: "L\nR\n"},
		{
			name: "a lock file with a checksum", driver: "grep -hv sum %A %B | sort >%O; echo sum new >>%O; cp %O %A",
			left: "L\nsum one\n", right: "R\nsum two\n", want: "L\nR\nsum new\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			repo := newRepo(t)
			repo.Git("config", "merge.mine.driver", c.driver)
			start := repo.Commit(gittest.Files{".gitattributes": "* merge=mine", name: base})
			left := git.Side{Commit: branchOff(repo, start, gittest.Files{name: c.left}).ID, Name: "left"}
			right := git.Side{Commit: branchOff(repo, start, gittest.Files{name: c.right}).ID, Name: "right"}
			tree, conflicts, err := checkOut(t, repo, start).Merge(t.Context(), left, right)
			gittest.Check(t, err)
			if got := repo.Content(tree)[name]; got != c.want || (len(conflicts) > 0) != c.conflict {
				t.Errorf("got %q with the conflicts %v, want %q", got, conflicts, c.want)
			}
		})
	}
}
