package pool_test

import (
	"io/fs"
	"maps"
	"os"
	"testing"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/repo/pool"
)

func TestMain(m *testing.M) { gittest.Main(m) }

var (
	ownerA = pool.Owner{Run: "run", Node: "a"}
	ownerB = pool.Owner{Run: "run", Node: "b"}
)

// project is a repository with a folder for its worktrees.
type project struct {
	gittest.Repo
	t    *testing.T
	dir  string
	base git.Commit
	// notices are what its pools have told the user.
	notices []string
}

func newProject(t *testing.T) *project {
	t.Parallel()
	p := &project{Repo: gittest.New(t), t: t, dir: gittest.Dir(t)}
	p.base = p.Commit(gittest.Files{".gitignore": "*.cache\n", "file": "base\n"})
	return p
}

// open returns a pool as another process would have it. The locks are of open files, so they hold within one too.
func (p *project) open() *pool.Pool {
	opened := pool.New(p.Repo.Repo, p.dir)
	opened.Notify = func(message string) { p.notices = append(p.notices, message) }
	p.t.Cleanup(opened.Close)
	return opened
}

func (p *project) acquire(from *pool.Pool, owner pool.Owner) *pool.Slot {
	p.t.Helper()
	slot, err := from.Acquire(p.t.Context(), owner, p.base.Tree)
	gittest.Check(p.t, err)
	return slot
}

// reset makes the slot hold a commit, and returns the refs of what it had to save.
func (p *project) reset(slot *pool.Slot, to git.Commit, copies ...string) []string {
	p.t.Helper()
	saved, err := slot.Reset(p.t.Context(), pool.Content{Definition: "work", Head: to.ID, Tree: to.Tree, Copy: copies})
	gittest.Check(p.t, err)
	return saved
}

// checkOut returns a slot that holds the base.
func (p *project) checkOut(from *pool.Pool, owner pool.Owner) *pool.Slot {
	p.t.Helper()
	slot := p.acquire(from, owner)
	if saved := p.reset(slot, p.base); len(saved) > 0 {
		p.t.Fatalf("there was nothing to save as %q", saved)
	}
	return slot
}

// edit writes files in the slot, as part of an activity.
func (p *project) edit(slot *pool.Slot, activity pool.Activity, files gittest.Files) {
	p.t.Helper()
	gittest.Check(p.t, slot.Begin(activity))
	gittest.Write(p.t, slot.Path, files)
}

// want checks that got is the base with the given changes.
func (p *project) want(got, changes gittest.Files) {
	p.t.Helper()
	want := p.Content(p.base.ID)
	maps.Copy(want, changes)
	maps.DeleteFunc(want, func(_, content string) bool { return content == gittest.Removed })
	if !maps.Equal(got, want) {
		p.t.Fatalf("got %q, want %q", got, want)
	}
}

// wantSaved checks that there is one ref, which holds the base with the given changes.
func (p *project) wantSaved(refs []string, changes gittest.Files) {
	p.t.Helper()
	if len(refs) != 1 {
		p.t.Fatalf("the saved refs are %q, want one", refs)
	}
	p.want(p.Content(git.ID(refs[0])), changes)
}

// onDisk returns the files in dir, but for its .git.
func (p *project) onDisk(dir string) gittest.Files {
	p.t.Helper()
	files, root := gittest.Files{}, os.DirFS(dir)
	gittest.Check(p.t, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path == ".git" {
			return err
		}
		content, err := fs.ReadFile(root, path)
		files[path] = string(content)
		return err
	}))
	return files
}
