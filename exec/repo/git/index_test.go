package git_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"phax.dev/phax/exec/repo/git/gittest"
)

func TestIndexedPaths(t *testing.T) {
	repo := newRepo(t)
	long := "dir/" + strings.Repeat("x", 200)
	want := []string{"a", "dir/one", long, "intended", "z z"}
	worktree := checkOut(t, repo, repo.Commit(gittest.Files{"a": "", "dir/one": "", long: "", "z z": ""}))
	gittest.Write(t, repo.Root, gittest.Files{"intended": ""})
	repo.Git("add", "--intent-to-add", "intended")
	index := filepath.Join(repo.Common, "index")
	for _, version := range []string{"3", "4"} {
		repo.Git("update-index", "--index-version", version)
		if got := worktree.IndexedPaths(index); !slices.Equal(got, want) {
			t.Errorf("version %s holds %q", version, got)
		}
		whole, err := os.ReadFile(index)
		gittest.Check(t, err)
		cut := filepath.Join(t.TempDir(), "index")
		gittest.Check(t, os.WriteFile(cut, whole, 0o600))
		for size := range slices.Backward(whole) {
			gittest.Check(t, os.Truncate(cut, int64(size)))
			if got := worktree.IndexedPaths(cut); !slices.Equal(got, want[:len(got)]) {
				t.Fatalf("the first %d bytes of version %s hold %q", size, version, got)
			}
		}
	}
}
