package share_test

import (
	"strings"
	"testing"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record/recordtest"
	"phax.dev/phax/exec/repo/share"
)

// commitOf returns a commit that holds one file.
func commitOf(repo recordtest.Repo, path, text string, parents ...git.ID) git.ID {
	blob, err := repo.WriteBlob(strings.NewReader(text))
	repo.Check(err)
	tree, err := repo.WriteTree([]git.File{{Path: path, ID: blob}})
	repo.Check(err)
	commit, err := repo.WriteCommit(git.Commit{Tree: tree, Parents: parents, Message: "m"})
	repo.Check(err)
	return commit
}

func TestABlobUnderAnyNameIsSearchedForWhatTheRemoteLacks(t *testing.T) {
	key := func(second string) string {
		const header = "-----BEGIN PRIVATE " + "KEY-----\n"
		return header + strings.Repeat("aB3d", 16) + "\n" + strings.Repeat(second, 16) + "\n"
	}
	remote, repo := recordtest.New(t), recordtest.New(t)
	base := commitOf(repo, "fixture.pem", key("eF6h"))
	_, err := repo.Run(t.Context(), "push", remote.Root, string(base)+":refs/heads/fixture")
	repo.Check(err)
	r, err := share.Open(t.Context(), repo.Repo, remote.Root)
	repo.Check(err)

	if err := r.Prepare(t.Context(), masker(), commitOf(repo, "blob-1", "edited\n"+key("eF6h"), base)); err != nil {
		t.Errorf("the remote's own fixture was refused: %v", err)
	}
	err = r.Prepare(t.Context(), masker(), commitOf(repo, "blob-1", key("iJ9l"), base))
	if err == nil || !strings.Contains(err.Error(), "blob-1") {
		t.Errorf("a new key with the same first line gave %v", err)
	}
}
