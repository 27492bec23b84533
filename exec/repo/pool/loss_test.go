package pool_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/repo/pool"
)

func (p *project) savedRefs() []string {
	return strings.Fields(p.Git("for-each-ref", "--format=%(refname)", "refs/phax/saved"))
}

func TestTakeSavesIgnoredSourceButNoOutput(t *testing.T) {
	p := newProject(t)
	p.base = p.Commit(gittest.Files{
		".gitignore": "lib/\nbuild/\nenv/\nmany/\n*.local\n*.log\n", "web/package.json": "{}",
	})
	slot := p.checkOut(p.open(), ownerA)
	sources := gittest.Files{"lib/a.ts": "a", "settings.local": "b", "src/build/step.go": "c"}
	output := gittest.Files{
		"build/a.js": "", "web/build/a.js": "", "lib/node_modules/dep.js": "", "lib/program": "\x00", "run.log": "",
		"env/pyvenv.cfg": "", "env/a.py": "",
	}
	for n := range 201 {
		output["many/"+strconv.Itoa(n)] = ""
	}
	p.edit(slot, pool.Editing, sources)
	p.edit(slot, pool.Editing, output)
	snapshot := p.take(slot)
	p.want(p.Content(snapshot.Tree), nil)
	if want := []string{"lib/a.ts", "settings.local", "src/build/step.go"}; !slices.Equal(snapshot.LeftOut, want) {
		t.Errorf("%q are left out, want %q", snapshot.LeftOut, want)
	}
	p.reset(slot, p.base)
	p.wantSaved(p.savedRefs(), sources)
}

func TestAVisitorsEditIsSavedBeforeItIsUndone(t *testing.T) {
	for name, undo := range map[string]func(*testing.T, *pool.Slot) error{
		"revert": func(t *testing.T, s *pool.Slot) error { return s.Revert(t.Context()) },
		"scrub":  func(t *testing.T, s *pool.Slot) error { return s.Scrub(t.Context()) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			first := p.open()
			p.checkOut(first, ownerA).Keep()
			first.Close()

			slot := p.checkOut(p.open(), ownerA)
			edits := gittest.Files{"file": "by hand\n"}
			p.edit(slot, pool.Testing, edits)
			gittest.Check(t, undo(t, slot))
			p.want(p.onDisk(slot.Path), nil)
			p.wantSaved(p.savedRefs(), edits)
		})
	}
}

func TestTrimSparesEditedWorktrees(t *testing.T) {
	p := newProject(t)
	worktrees := p.open()
	var slots []*pool.Slot
	for n := range 7 {
		slot := p.checkOut(worktrees, pool.Owner{Run: ownerA.Run, Node: strconv.Itoa(n)})
		slot.Keep()
		slots = append(slots, slot)
	}
	edited, spare := slots[5], slots[6]
	gittest.Write(t, edited.Path, gittest.Files{"mend": "mine\n"})
	gittest.Check(t, worktrees.Trim(t.Context(), p.acquire(worktrees, ownerA)))
	p.want(p.onDisk(edited.Path), gittest.Files{"mend": "mine\n"})
	if _, err := os.Stat(spare.Path); err == nil {
		t.Error("the spare worktree is still there")
	}

	again := p.acquire(p.open(), spare.Owner())
	gittest.Check(t, again.Refill(t.Context()))
	p.want(p.onDisk(spare.Path), nil)
}

func TestWorkOutlivesTheTreeThatItWasSavedAs(t *testing.T) {
	p := newProject(t)
	first := p.open()
	slot := p.checkOut(first, ownerA)
	edits := gittest.Files{"new": "work\n"}
	p.edit(slot, pool.Editing, edits)
	gittest.Check(t, slot.Saved(p.take(slot).Tree))
	first.Close()
	p.Git("gc", "-q", "--prune=now")

	slot = p.acquire(p.open(), ownerA)
	unsaved, err := slot.Unsaved(t.Context())
	if !slices.Equal(unsaved, []string{"new"}) || err != nil {
		t.Errorf("%q are unsaved (%v)", unsaved, err)
	}
	p.wantSaved(p.reset(slot, p.base), edits)
}

func TestACopyDisownsTheOriginalsWorktrees(t *testing.T) {
	p := newProject(t)
	theirs := gittest.Dir(t) + "/linked"
	p.Git("worktree", "add", "-q", "-b", "topic", theirs)
	dir := gittest.Dir(t)
	gittest.Check(t, os.CopyFS(dir, os.DirFS(p.Root)))
	for repo, want := range map[*git.Repo][]string{p.Repo.Repo: {theirs}, gittest.Open(t, dir).Repo: nil} {
		if got, err := repo.CheckedOutAt(t.Context(), "refs/heads/topic"); !slices.Equal(got, want) || err != nil {
			t.Errorf("for %s the branch is checked out in %q (%v)", repo.Root, got, err)
		}
	}
}
