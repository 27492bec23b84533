package git_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/git/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func newRepo(t *testing.T) gittest.Repo {
	t.Parallel()
	return gittest.New(t)
}

// checkOut returns a worktree of phax's that holds the commit.
func checkOut(t *testing.T, repo gittest.Repo, commit git.Commit) *git.Worktree {
	t.Helper()
	path := filepath.Join(gittest.Dir(t), "tree")
	gitDir, err := repo.AddWorktree(t.Context(), path, commit.ID)
	gittest.Check(t, err)
	worktree := repo.Worktree(path, gitDir)
	gittest.Check(t, worktree.Checkout(t.Context(), commit.Tree))
	return worktree
}

func actions(changes []git.Change) map[string]git.Action {
	byPath := map[string]git.Action{}
	for _, c := range changes {
		byPath[c.Path] = c.Action
	}
	return byPath
}

// oddNames look like options, patterns, revisions or the separators in git's output.
var oddNames = []string{
	"with space", " leading", "tab\there", "new\nline", `"quoted"`, `back\slash`, "-rf", ":(top)magic", "[id].tsx",
	"*", "日本語", "dir with space/? x",
}

func TestOddNamesSurviveEveryStep(t *testing.T) {
	repo := newRepo(t)
	before := repo.Commit(gittest.Files{"plain": "plain\n"})
	worktree := checkOut(t, repo, before)
	for _, step := range []struct {
		content string
		action  git.Action
	}{{"one\n", git.Created}, {"another\n", git.Edited}, {gittest.Removed, git.Deleted}} {
		files, want := gittest.Files{}, map[string]git.Action{}
		for _, name := range oddNames {
			files[name] = step.content
			want[name] = step.action
		}
		gittest.Write(t, worktree.Path, files)
		status, err := worktree.Status(t.Context())
		gittest.Check(t, err)
		tree, err := worktree.Stage(t.Context(), status)
		gittest.Check(t, err)
		diff, err := repo.Diff(t.Context(), before.Tree, tree)
		gittest.Check(t, err)
		if !maps.Equal(actions(status), want) || !maps.Equal(actions(diff), want) {
			t.Fatalf("the status is %q and the diff %q, want %q", actions(status), actions(diff), want)
		}
		before = repo.Commit(files)
		if tree != before.Tree {
			t.Fatalf("the tree holds %q, and git's own %q", repo.Content(tree), repo.Content(before.Tree))
		}
	}
}

func TestPutTakesNamesLiterally(t *testing.T) {
	repo := newRepo(t)
	worktree := checkOut(t, repo, repo.Commit(gittest.Files{"*": "star\n", "kept": "kept\n"}))
	blob, err := repo.WriteBlob(strings.NewReader("put\n"))
	gittest.Check(t, err)
	gittest.Check(t, worktree.Put(t.Context(), "*", git.File{}))
	gittest.Check(t, worktree.Put(t.Context(), "dir/[id]", git.File{Mode: "100644", ID: blob}))
	status, err := worktree.Status(t.Context())
	gittest.Check(t, err)
	tree, err := worktree.Stage(t.Context(), nil)
	gittest.Check(t, err)
	want := gittest.Files{"kept": "kept\n", "dir/[id]": "put\n"}
	if got := repo.Content(tree); !maps.Equal(got, want) || len(status) > 0 {
		t.Errorf("the index holds %q and the files differ in %v, want %q", got, status, want)
	}
}

func TestStatusSeesThroughTheUsersSettings(t *testing.T) {
	repo := newRepo(t)
	repo.Commit(gittest.Files{"script": "true\n", "old.txt": "before the attribute\r\n"})
	gittest.Write(t, repo.Root, gittest.Files{".gitattributes": "*.txt text\n"})
	repo.Git("update-index", "--assume-unchanged", "old.txt")
	head := repo.Commit(nil)
	repo.Git("config", "core.fileMode", "false")
	repo.Git("config", "core.ignoreStat", "true")
	worktree := checkOut(t, repo, head)
	gittest.Check(t, os.Chmod(filepath.Join(worktree.Path, "script"), 0o755))
	gittest.Write(t, worktree.Path, gittest.Files{"old.txt": "before the attribute\r\n"})
	status, err := worktree.Status(t.Context())
	gittest.Check(t, err)
	if want := map[string]git.Action{"script": git.Edited}; !maps.Equal(actions(status), want) {
		t.Errorf("the status is %v, want %v", actions(status), want)
	}
}

func TestIgnoredByReadsTheCommitsRules(t *testing.T) {
	repo := newRepo(t)
	old := repo.Commit(gittest.Files{".gitignore": "*.log\n!kept.log\n", "web/.gitignore": "/dist/\n"})
	repo.Commit(gittest.Files{".gitignore": "*.go\n"})
	paths := []string{"a.log", ":odd.log", "kept.log", "main.go", "dist/x", "web/dist/x"}
	ignored, err := repo.IgnoredBy(t.Context(), old.ID, paths)
	gittest.Check(t, err)
	if got := slices.Sorted(maps.Keys(ignored)); !slices.Equal(got, []string{":odd.log", "a.log", "web/dist/x"}) {
		t.Errorf("%q are ignored", got)
	}
}

func TestUpdateIsAllOrNone(t *testing.T) {
	repo := newRepo(t)
	one, two := repo.Commit(nil).ID, repo.Commit(nil).ID
	const a, b = "refs/phax/a", "refs/phax/b"
	for _, step := range []struct {
		name    string
		update  git.Update
		refused bool
	}{
		{"create", git.Update{Ref: a, To: one, Checked: true}, false},
		{"create again", git.Update{Ref: a, To: two, Checked: true}, true},
		{"move from another value", git.Update{Ref: a, To: one, From: two, Checked: true}, true},
		{"move", git.Update{Ref: a, To: two, From: one, Checked: true}, false},
		{"move to no object", git.Update{Ref: a, To: git.ID(strings.Repeat("1", len(one)))}, true},
		{"delete from another value", git.Update{Ref: a, From: one, Checked: true}, true},
		{"delete", git.Update{Ref: a}, false},
	} {
		gittest.Check(t, repo.Update(git.Update{Ref: b}))
		want := map[string]git.ID{a: step.update.To, b: one}
		if step.refused {
			before, err := repo.Read(a)
			gittest.Check(t, err)
			want = map[string]git.ID{a: before.ID, b: ""}
		}
		if err := repo.Update(git.Update{Ref: b, To: one}, step.update); (err != nil) != step.refused {
			t.Errorf("%s: the error is %v", step.name, err)
		}
		for ref, id := range want {
			if got, err := repo.Read(ref); got.ID != id || err != nil {
				t.Errorf("%s: %s is %q (%v), want %q", step.name, ref, got.ID, err, id)
			}
		}
	}
}

func TestUpdateClearsACrashsLockAndRunsNoHook(t *testing.T) {
	repo := newRepo(t)
	head := repo.Commit(nil).ID
	gittest.Write(t, repo.Common, gittest.Files{
		"refs/phax/a.lock":            "",
		"hooks/reference-transaction": "#!/bin/sh\nexit 1\n",
	})
	gittest.Check(t, os.Chmod(filepath.Join(repo.Common, "hooks/reference-transaction"), 0o755))
	gittest.Check(t, repo.Update(git.Update{Ref: "refs/phax/a", To: head}))
	if got := repo.Git("rev-parse", "refs/phax/a"); got != string(head) {
		t.Errorf("the ref is %s, want %s", got, head)
	}
}

func TestConcurrentCallsGetTheirOwnAnswers(t *testing.T) {
	repo := newRepo(t)
	var callers sync.WaitGroup
	for caller := range 8 {
		callers.Go(func() {
			// Each is shorter than the last, so that anything left of that one would show.
			for n := range 10 {
				content := strings.Repeat(fmt.Sprint(caller), 1000*(9-n))
				id, writeErr := repo.WriteBlob(strings.NewReader(content))
				blob, readErr := repo.Read(string(id))
				if err := errors.Join(writeErr, readErr); err != nil || string(blob.Data) != content {
					t.Errorf("wrote %d bytes and read %d: %v", len(content), len(blob.Data), err)
				}
			}
		})
	}
	callers.Wait()
}

func TestReadOfNothingKeepsTheProcessInStep(t *testing.T) {
	repo := newRepo(t)
	head := repo.Commit(gittest.Files{"file": "content\n"})
	repo.Git("tag", "-am", "Tag", "v1")
	for _, name := range []string{"nothing", "HEAD:no such file", "HEAD\nHEAD:file", ""} {
		if got, err := repo.Read(name); got.ID != "" || err != nil {
			t.Errorf("%q is %q, %v", name, got.ID, err)
		}
		if got, err := repo.ReadCommit("v1"); got.ID != head.ID || err != nil {
			t.Fatalf("after %q, the tag is %q, %v", name, got.ID, err)
		}
	}
}

func TestAncestry(t *testing.T) {
	repo := newRepo(t)
	root := repo.Commit(nil)
	left := branchOff(repo, root, gittest.Files{"left": ""}).ID
	right := branchOff(repo, root, gittest.Files{"right": ""}).ID
	all := []git.ID{root.ID, left, right}
	independent, err := repo.Independent(t.Context(), all)
	if want := map[git.ID]bool{left: true, right: true}; !maps.Equal(independent, want) || err != nil {
		t.Errorf("the independent commits are %v (%v), want %v", independent, err, want)
	}
	if reached, err := repo.Reachable(t.Context(), left, all); !slices.Equal(reached, all[:2]) || err != nil {
		t.Errorf("left reaches %v (%v), want %v", reached, err, all[:2])
	}
}

func TestOpenRefusesWhatIsNoCheckout(t *testing.T) {
	bare := gittest.Dir(t)
	gittest.Git(t, bare, "init", "-q", "--bare")
	_, err := git.Open(t.Context(), bare)
	if stop, ok := errors.AsType[*fault.Error](err); !ok || stop.Kind != fault.UnsafeGit {
		t.Errorf("got %v, want a refusal", err)
	}
}
