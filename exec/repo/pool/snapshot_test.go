package pool_test

import (
	"slices"
	"testing"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/repo/pool"
)

func (p *project) take(slot *pool.Slot, named ...string) pool.Snapshot {
	p.t.Helper()
	snapshot, err := slot.Take(p.t.Context(), pool.Rules{Named: named})
	gittest.Check(p.t, err)
	return snapshot
}

func TestTakeLeavesOutIgnoredFilesUnlessNamed(t *testing.T) {
	p := newProject(t)
	slot := p.checkOut(p.open(), ownerA)
	p.edit(slot, pool.Editing, gittest.Files{"new": "", "named.cache": "", "other.cache": ""})
	p.want(p.Content(p.take(slot, "named.cache").Tree), gittest.Files{"new": "", "named.cache": ""})

	p.edit(slot, pool.Editing, gittest.Files{".gitignore": ""})
	snapshot := p.take(slot, "named.cache")
	p.want(p.Content(snapshot.Tree), gittest.Files{"new": "", "named.cache": "", ".gitignore": ""})
	if !slices.Equal(snapshot.LeftOut, []string{"other.cache"}) {
		t.Errorf("%q are left out, want what the emptied ignore file uncovered", snapshot.LeftOut)
	}
}

func TestTakeCountsANestedRepositoryAsItsFiles(t *testing.T) {
	p := newProject(t)
	slot := p.checkOut(p.open(), ownerA)
	p.edit(slot, pool.Editing, gittest.Files{"nested/file": "nested\n"})
	gittest.Git(t, slot.Path, "init", "-q", "nested")
	p.want(p.Content(p.take(slot).Tree), gittest.Files{"nested/file": "nested\n"})
	p.movedAside(slot)
}

func TestCopiesAndSetupsFilesAreNeverWork(t *testing.T) {
	p := newProject(t)
	gittest.Write(t, p.Root, gittest.Files{".env": "copied\n", "file": "the user's edit\n"})
	slot := p.acquire(p.open(), ownerA)
	p.reset(slot, p.base, ".env", "file")
	gittest.Check(t, slot.BeginSetup())
	gittest.Write(t, slot.Path, gittest.Files{"tools/made": "made\n", "file": "setup's edit\n"})
	gittest.Check(t, slot.EndSetup(t.Context(), pool.Setup{Commands: "setup", Tree: p.base.Tree}))
	p.want(p.Content(p.take(slot).Tree), nil)
	_, err := slot.Sweep(t.Context())
	gittest.Check(t, err)
	p.want(p.onDisk(slot.Path), gittest.Files{".env": "copied\n", "tools/made": "made\n"})

	p.reset(slot, p.base)
	gittest.Check(t, slot.ForgetSetup("another setup"))
	p.want(p.onDisk(slot.Path), nil)
}

func TestSweepRemovesNewFilesAndReportsEdits(t *testing.T) {
	p := newProject(t)
	slot := p.checkOut(p.open(), ownerA)
	left := gittest.Files{"file": "formatted\n", "warm.cache": ""}
	p.edit(slot, pool.Testing, left)
	p.edit(slot, pool.Testing, gittest.Files{"out/.gitignore": "hidden\n", "out/hidden": "", "report": ""})
	edits, err := slot.Sweep(t.Context())
	if !slices.Equal(git.Paths(edits), []string{"file"}) || err != nil {
		t.Fatalf("the edits are %v (%v)", edits, err)
	}
	p.want(p.onDisk(slot.Path), left)

	tree, err := slot.Accept(t.Context(), edits)
	gittest.Check(t, err)
	p.want(p.Content(tree), gittest.Files{"file": "formatted\n"})
	p.edit(slot, pool.Testing, gittest.Files{"file": "formatted again\n"})
	gittest.Check(t, slot.Revert(t.Context()))
	p.want(p.onDisk(slot.Path), left)
}

func TestScrubGivesWhatAFreshCloneWould(t *testing.T) {
	p := newProject(t)
	p.base = p.Commit(gittest.Files{".gitattributes": "*.txt text eol=lf\n"})
	gittest.Write(t, p.Root, gittest.Files{".env": "copied\n"})
	slot := p.acquire(p.open(), ownerA)
	p.reset(slot, p.base, ".env")
	p.edit(slot, pool.Editing, gittest.Files{"new.txt": "line\r\n", "warm.cache": "", ".env": "edited\n"})
	p.take(slot)
	gittest.Check(t, slot.Scrub(t.Context()))
	p.want(p.onDisk(slot.Path), gittest.Files{"new.txt": "line\n", ".env": "copied\n"})
}
