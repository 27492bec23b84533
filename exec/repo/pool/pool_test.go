package pool_test

import (
	"os"
	"strings"
	"sync"
	"testing"

	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/repo/pool"
)

func TestAcquirePrefersKeptThenWarmThenNew(t *testing.T) {
	p := newProject(t)
	other := p.Commit(gittest.Files{"file": "other\n"})
	worktrees := p.open()
	kept := p.checkOut(worktrees, ownerA)
	cold, warm := p.acquire(worktrees, ownerB), p.checkOut(worktrees, pool.Owner{Run: "run", Node: "c"})
	p.reset(cold, other)
	kept.Keep()
	gittest.Check(t, cold.Release())
	gittest.Check(t, warm.Release())
	for i, want := range []string{warm.Number(), cold.Number(), "4"} {
		if got := p.acquire(worktrees, pool.Owner{Run: "later", Node: want}).Number(); got != want {
			t.Errorf("newcomer %d has slot %s, want %s", i, got, want)
		}
	}
	if got := p.acquire(worktrees, ownerA); got != kept {
		t.Errorf("the owner has slot %s, want %s", got.Number(), kept.Number())
	}
}

func TestProcessesNeverShareASlot(t *testing.T) {
	p := newProject(t)
	var taken sync.Map
	var nodes sync.WaitGroup
	for _, run := range []string{"one", "two", "three"} {
		worktrees := p.open()
		for _, node := range []string{"a", "b"} {
			nodes.Go(func() {
				slot, err := worktrees.Acquire(t.Context(), pool.Owner{Run: run, Node: node}, "")
				if err != nil {
					t.Error(err)
					return
				}
				_, err = slot.Reset(t.Context(), pool.Content{Head: p.base.ID, Tree: p.base.Tree})
				if _, shared := taken.LoadOrStore(slot.Path, run); shared || err != nil {
					t.Errorf("%s: shared is %v, and the error %v", slot.Path, shared, err)
				}
			})
		}
	}
	nodes.Wait()
	if list := p.Git("worktree", "list"); strings.Count(list, "\n") != 6 {
		t.Errorf("want the checkout and 6 worktrees in\n%s", list)
	}
}

func TestKeptSlotWaitsForItsOwner(t *testing.T) {
	p := newProject(t)
	first := p.open()
	kept := p.checkOut(first, ownerA)
	kept.Keep()
	_, err := p.open().Acquire(t.Context(), ownerA, "")
	if err == nil || !strings.Contains(err.Error(), "in use by another phax") {
		t.Errorf("while the first process lives, a second gets %v", err)
	}
	first.Close()
	if got := p.acquire(p.open(), ownerB); got.Path == kept.Path {
		t.Error("another node has the kept slot")
	}
	if got := p.acquire(p.open(), ownerA); got.Path != kept.Path {
		t.Errorf("the owner has %s, want %s", got.Path, kept.Path)
	}
}

func TestRemoveLeavesNothing(t *testing.T) {
	p := newProject(t)
	worktrees := p.open()
	slot := p.checkOut(worktrees, ownerA)
	gittest.Write(t, slot.Private(), gittest.Files{"home/file": ""})
	gittest.Check(t, slot.Remove())
	for _, path := range []string{slot.Path, slot.Private()} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s is still there", path)
		}
	}
	if list := p.Git("worktree", "list"); strings.Contains(list, "\n") {
		t.Errorf("git still lists it:\n%s", list)
	}
	p.want(p.onDisk(p.checkOut(worktrees, ownerB).Path), nil)
}

func TestDamagedSlotFileLosesNoWork(t *testing.T) {
	replace := func(old, new string) func(string) string {
		return func(text string) string { return strings.Replace(text, old, new, 1) }
	}
	for name, damage := range map[string]func(string) string{
		"empty":            func(string) string { return "" },
		"cut short":        func(text string) string { return text[:len(text)/2] },
		"zeroed":           func(text string) string { return strings.Repeat("\x00", len(text)) },
		"newer":            replace(`"version":1`, `"version":2`),
		"unknown activity": replace(`"editing"`, `"edited"`),
		"no activity":      replace(`"activity":"editing",`, ""),
		"bad head":         replace(`"head":"`, `"head":"z`),
		"bad tree":         replace(`"tree":"`, `"tree":"z`),
		"half an owner":    replace(`"run":"run",`, ""),
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			first := p.open()
			slot := p.checkOut(first, ownerA)
			p.edit(slot, pool.Editing, gittest.Files{"file": "work\n"})
			first.Close()
			text, err := os.ReadFile(slot.Path + ".json")
			gittest.Check(t, err)
			gittest.Check(t, os.WriteFile(slot.Path+".json", []byte(damage(string(text))), 0o600))

			second := p.open()
			found, err := second.Kept(t.Context(), func(pool.Owner) bool { return true })
			if len(found) > 0 || err != nil {
				t.Fatalf("the slot is believed, or the error is %v", err)
			}
			p.want(p.onDisk(p.checkOut(second, ownerA).Path), nil)
			p.want(p.onDisk(slot.Path), gittest.Files{"file": "work\n"})
		})
	}
}

func TestSlotFileMayHoldMoreThanIsKnown(t *testing.T) {
	p := newProject(t)
	first := p.open()
	slot := p.checkOut(first, ownerA)
	first.Close()
	text, err := os.ReadFile(slot.Path + ".json")
	gittest.Check(t, err)
	// A later release may add a field, and a crash before the truncation leaves the end of a longer text.
	gittest.Check(t, os.WriteFile(slot.Path+".json", []byte(`{"later":1,`+string(text[1:])+`e"]}`+"\n"), 0o600))
	if got := p.checkOut(p.open(), ownerA); got.Path != slot.Path {
		t.Errorf("the owner has %s, want %s", got.Path, slot.Path)
	}
}

func TestSlotThatWasNeverFilledIsUsedAgain(t *testing.T) {
	p := newProject(t)
	first := p.open()
	slot := p.acquire(first, ownerA)
	gittest.Check(t, slot.Release())
	first.Close()
	if got := p.checkOut(p.open(), ownerB); got.Path != slot.Path {
		t.Errorf("the next node has %s, want %s", got.Path, slot.Path)
	}
}
