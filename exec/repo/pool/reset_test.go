package pool_test

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/repo/pool"
)

func TestResetSavesWorkAndKeepsIgnoredFiles(t *testing.T) {
	p := newProject(t)
	slot := p.checkOut(p.open(), ownerA)
	p.edit(slot, pool.Editing, gittest.Files{"file": gittest.Removed, "dir/new": "new\n", "warm.cache": "warm\n"})
	unsaved, err := slot.Unsaved(t.Context())
	if !slices.Equal(unsaved, []string{"dir/new", "file"}) || err != nil {
		t.Errorf("%q are unsaved (%v)", unsaved, err)
	}
	next := p.Commit(gittest.Files{"next": "next\n"})
	p.wantSaved(p.reset(slot, next), gittest.Files{"file": gittest.Removed, "dir/new": "new\n"})
	p.want(p.onDisk(slot.Path), gittest.Files{"next": "next\n", "warm.cache": "warm\n"})
	if got := gittest.Git(t, slot.Path, "status", "--porcelain"); got != "" {
		t.Errorf("the worktree's own git shows\n%s", got)
	}
}

func TestWorkIsSavedWhateverWasDoneToGit(t *testing.T) {
	work := gittest.Files{"file": "work\n"}
	for name, meddle := range map[string]func(p *project, dir string){
		"committed": func(p *project, dir string) { gittest.Git(p.t, dir, "commit", "-qam", "Work") },
		"hidden from status": func(p *project, dir string) {
			gittest.Git(p.t, dir, "update-index", "--assume-unchanged", "file")
		},
		"no .git": func(p *project, dir string) { gittest.Write(p.t, dir, gittest.Files{".git": gittest.Removed}) },
		"unregistered": func(p *project, _ string) {
			gittest.Write(p.t, p.Common, gittest.Files{"worktrees": gittest.Removed})
		},
		"locked by a dead git": func(p *project, dir string) {
			gittest.Write(p.t, gittest.Git(p.t, dir, "rev-parse", "--git-dir"), gittest.Files{"phax-index.lock": ""})
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			first := p.open()
			slot := p.checkOut(first, ownerA)
			p.edit(slot, pool.Editing, work)
			meddle(p, slot.Path)
			first.Close()

			slot = p.acquire(p.open(), ownerA)
			p.wantSaved(p.reset(slot, p.base), work)
			p.want(p.onDisk(slot.Path), nil)
			if head := gittest.Git(t, slot.Path, "rev-parse", "HEAD"); head != string(p.base.ID) {
				t.Errorf("HEAD is %s, want the base", head)
			}
		})
	}
}

func TestResumeBelievesOnlyEditsOfTheSameWork(t *testing.T) {
	for _, c := range []struct {
		name     string
		activity pool.Activity
		work     string
		// tree replaces the one that was saved.
		tree             git.ID
		resumed, rescued bool
	}{
		{name: "edits", activity: pool.Editing, work: "work", resumed: true, rescued: true},
		{name: "other work", activity: pool.Editing, work: "other", rescued: true},
		{name: "a later checkpoint", activity: pool.Editing, work: "work", tree: "other", rescued: true},
		{name: "a gate's leavings", activity: pool.Testing, work: "work", rescued: true},
		{name: "half a checkout", activity: pool.Resetting, work: "work"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t)
			first, edits := p.open(), gittest.Files{"file": "edited\n", "new": "new\n"}
			p.edit(p.checkOut(first, ownerA), c.activity, edits)
			first.Close()

			slot := p.acquire(p.open(), ownerA)
			resumed, err := slot.Resume(t.Context(), c.work, cmp.Or(c.tree, p.base.Tree))
			if resumed != c.resumed || err != nil {
				t.Errorf("Resume gives %v, %v", resumed, err)
			}
			saved, err := slot.Rescue(t.Context())
			gittest.Check(t, err)
			if c.rescued {
				p.wantSaved(saved, edits)
				saved = nil
			}
			saved = append(saved, p.reset(slot, p.base)...)
			if len(saved) > 0 {
				t.Errorf("there was no more to save as %q", saved)
			}
			p.want(p.onDisk(slot.Path), nil)
		})
	}
}

func TestDeletedWorktreeIsMadeAgain(t *testing.T) {
	p := newProject(t)
	worktrees := p.open()
	slot := p.checkOut(worktrees, ownerA)
	slot.Keep()
	gittest.Check(t, os.RemoveAll(slot.Path))
	if resumed, err := slot.Resume(t.Context(), "work", p.base.Tree); resumed || err != nil {
		t.Errorf("Resume gives %v, %v", resumed, err)
	}
	p.want(p.onDisk(p.checkOut(worktrees, ownerA).Path), nil)
	if list := p.Git("worktree", "list"); strings.Count(list, "\n") != 1 {
		t.Errorf("want the checkout and one worktree in\n%s", list)
	}
}

// movedAside returns the one place to which the user was told that something was moved.
func (p *project) movedAside(slot *pool.Slot) string {
	p.t.Helper()
	places, _ := filepath.Glob(slot.Path + ".kept-*")
	if len(places) != 1 || len(p.notices) != 1 || !strings.Contains(p.notices[0], places[0]) {
		p.t.Fatalf("%q were moved aside, and the user was told %q", places, p.notices)
	}
	return places[0]
}

func TestResetMovesANestedRepositoryAside(t *testing.T) {
	p := newProject(t)
	slot := p.checkOut(p.open(), ownerA)
	p.edit(slot, pool.Editing, gittest.Files{"nested/file": "nested\n"})
	gittest.Git(t, slot.Path, "init", "-q", "nested")
	p.reset(slot, p.base)
	p.want(p.onDisk(slot.Path), nil)
	if got := p.onDisk(p.movedAside(slot))["file"]; got != "nested\n" {
		t.Errorf("its file holds %q", got)
	}
}

func TestWorkOfAnEarlierCloneIsMovedAside(t *testing.T) {
	p := newProject(t)
	first := p.open()
	slot := p.checkOut(first, ownerA)
	p.edit(slot, pool.Editing, gittest.Files{"file": "work\n"})
	first.Close()

	gittest.Write(t, p.Root, gittest.Files{".git": gittest.Removed})
	p.Git("init", "-q")
	p.Repo = gittest.Open(t, p.Root)
	p.base = p.Commit(gittest.Files{"file": "another history\n"})
	p.want(p.onDisk(p.checkOut(p.open(), ownerA).Path), nil)
	p.want(p.onDisk(p.movedAside(slot)), gittest.Files{"file": "work\n"})
}
