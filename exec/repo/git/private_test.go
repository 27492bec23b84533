package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/git/gittest"
)

// privateRepo is a worktree whose own git sees a private repository, as a command in a sandbox does.
type privateRepo struct {
	*git.Private
	t        *testing.T
	dir      string
	head     git.ID
	worktree *git.Worktree
}

func newPrivate(t *testing.T, repo gittest.Repo) *privateRepo {
	head := repo.Commit(gittest.Files{"file": "one\n"})
	p := &privateRepo{t: t, dir: filepath.Join(gittest.Dir(t), "shared", "git"), head: head.ID}
	p.worktree = checkOut(t, repo, head)
	gittest.Check(t, os.Mkdir(filepath.Dir(p.dir), 0o755))
	var err error
	p.Private, err = repo.NewPrivate(p.dir, repo.Common, repo.ListRefs(t.Context()))
	gittest.Check(t, err)
	p.present()
	return p
}

func (p *privateRepo) present() { gittest.Check(p.t, p.Present(p.head, p.worktree.Index)) }

func (p *privateRepo) git(args ...string) string {
	p.t.Helper()
	return gittest.Git(p.t, p.worktree.Path, append([]string{"--git-dir", p.dir}, args...)...)
}

func TestPrivateRepositoryKeepsChangesToItself(t *testing.T) {
	repo := newRepo(t)
	gittest.Check(t, repo.Update(git.Update{Ref: "refs/phax/own", To: repo.Commit(nil).ID}))
	repo.Git("tag", "v1")
	p := newPrivate(t, repo)
	refs, usersRefs := p.git("for-each-ref", "--format=%(refname)"), repo.Git("for-each-ref")
	if refs != "refs/heads/main\nrefs/tags/v1" || p.git("status", "--porcelain") != "" {
		t.Fatalf("it is not clean, or has other refs than the user's:\n%s", refs)
	}

	gittest.Write(t, p.worktree.Path, gittest.Files{"file": "two\n"})
	p.git("switch", "-qc", "topic")
	p.git("commit", "-qam", "Edit")
	p.git("tag", "-d", "v1")
	commit := p.git("rev-parse", "HEAD")
	if found, _ := repo.Read(commit); found.ID != "" || repo.Git("for-each-ref") != usersRefs {
		t.Error("the user's repository has changed")
	}

	p.present()
	if got := p.git("for-each-ref", "--format=%(refname)"); got != refs {
		t.Errorf("the refs are not restored:\n%s", got)
	}
	if got := p.git("status", "--porcelain", "--branch"); got != "## HEAD (no branch)\n M file" {
		t.Errorf("the edit is not shown on top of HEAD:\n%s", got)
	}
}

func TestPrivateRepositoryHoldsNoLogin(t *testing.T) {
	repo := newRepo(t)
	repo.Git("config", "remote.origin.url", "https://name:secret@example.com/repo?token=secret")
	repo.Git("config", "remote.mirror.url", "ssh://git:secret@example.com/repo")
	repo.Git("config", "http.extraHeader", "Authorization: secret")
	repo.Git("config", "credential.helper", "secret")
	repo.Git("config", `branch.a/"b".remote`, "origin")
	config := newPrivate(t, repo).git("config", "--local", "--list")
	for _, want := range []string{
		"remote.origin.url=https://example.com/repo\n",
		"remote.mirror.url=ssh://git@example.com/repo\n",
		`branch.a/"b".remote=origin`,
		"user.name=Test\n",
	} {
		if !strings.Contains(config, want) || strings.Contains(config, "secret") {
			t.Errorf("want %q, and no secret, in\n%s", want, config)
		}
	}
}

func TestPrivateRepositoryKeepsSetupsSettingsAndTheStash(t *testing.T) {
	p := newPrivate(t, newRepo(t))
	p.git("config", "by.setup", "yes")
	gittest.Check(t, p.KeepConfig())
	p.git("config", "by.gate", "yes")
	gittest.Write(t, p.worktree.Path, gittest.Files{"file": "stashed\n"})
	p.git("stash", "-q")
	p.present()
	if got := p.git("config", "--get-regexp", `^by\.`); got != "by.setup yes" || !p.HasStash() {
		t.Errorf("the settings are %q, and HasStash is %v", got, p.HasStash())
	}
	gittest.Check(t, p.Forget())
	if p.HasStash() {
		t.Error("the stash has outlived Forget")
	}
}

func TestPresentWritesThroughNoLink(t *testing.T) {
	p := newPrivate(t, newRepo(t))
	outside := gittest.Dir(t)
	gittest.Write(t, outside, gittest.Files{"file": "x"})
	for _, name := range []string{"HEAD", "config", "refs", "info"} {
		gittest.Check(t, os.RemoveAll(filepath.Join(p.dir, name)))
	}
	gittest.Check(t, os.Symlink(filepath.Join(outside, "file"), filepath.Join(p.dir, "HEAD")))
	gittest.Check(t, os.Link(filepath.Join(outside, "file"), filepath.Join(p.dir, "config")))
	gittest.Check(t, os.Symlink(outside, filepath.Join(p.dir, "refs")))
	gittest.Check(t, os.Symlink(outside, filepath.Join(p.dir, "info")))
	p.present()
	entries, _ := os.ReadDir(outside)
	if content, _ := os.ReadFile(filepath.Join(outside, "file")); string(content) != "x" || len(entries) != 1 {
		t.Errorf("the folder outside holds %v, and its file %q", entries, content)
	}
	if got := p.git("rev-parse", "HEAD"); got != string(p.head) {
		t.Errorf("HEAD is %s, want %s", got, p.head)
	}
}
