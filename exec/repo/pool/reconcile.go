package pool

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// git's list of worktrees lives in the repository and the pool in the state folder, under a name made from the
// repository's path. The two part when the state folder is deleted, or the repository is moved or copied.

// standing is how an entry of git's list relates to the pool.
type standing int

const (
	// sound is an entry that is right, or none of phax's.
	sound standing = iota
	// stale is an entry for a worktree that is gone, or that has another git directory.
	stale
	// stranded is an entry for a worktree in the pool of the repository's earlier path.
	stranded
)

// reconcile makes git's list and the pool agree, the first time that it is called.
func (p *Pool) reconcile(ctx context.Context) error {
	if p.reconciled {
		return nil
	}
	p.reconciled = true
	isAmiss := func(r git.Registration) bool { return p.standingOf(r) != sound }
	if !slices.ContainsFunc(p.repo.Registrations(), isAmiss) {
		return nil
	}
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return err
	}
	return p.Exclusively(func() (err error) {
		for _, r := range p.repo.Registrations() {
			switch p.standingOf(r) {
			case stale:
				err = errors.Join(err, p.forget(ctx, r))
			case stranded:
				err = errors.Join(err, p.takeOver(r))
			case sound:
			}
		}
		return err
	})
}

func (p *Pool) standingOf(r git.Registration) standing {
	if !strings.HasPrefix(filepath.Base(r.Path), prefix) {
		return sound
	}
	// A slot whose file is lost or damaged names no git directory.
	m, _ := readMeta(r.Path + ".json")
	switch {
	case git.SameFolder(m.GitDir, r.GitDir):
		return sound
	case m.GitDir != "" && git.IsGitDirOf(m.GitDir, r.Path):
		// The entry is a second one, or came with a copy of the repository whose worktree this is.
		return stale
	case filepath.Dir(r.Path) == resolved(p.dir):
		if exists(r.Path) {
			return sound
		}
		return stale
	case m.GitDir == "":
		return sound
	case exists(r.Path) && filepath.Base(m.GitDir) == filepath.Base(r.GitDir):
		return stranded
	}
	return stale
}

// resolved returns path with the links resolved in as much of it as exists.
func resolved(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}

// forget removes an entry, and touches no worktree. Commits that only its HEAD leads to get a ref.
func (p *Pool) forget(ctx context.Context, r git.Registration) error {
	head, err := p.repo.Worktree(r.Path, r.GitDir).Head()
	if err != nil {
		return err
	}
	if head == "" || exists(r.Path) {
		return os.RemoveAll(r.GitDir)
	}
	holder, err := p.repo.Run(ctx, "for-each-ref", "--count=1", "--contains", string(head))
	if err != nil {
		return err
	}
	if holder == "" {
		ref, err := record.SetAside(p.repo, noRun, head)
		if err != nil {
			return err
		}
		p.Notify("the worktree " + r.Path + " is gone; its last commit is saved as " + ref)
	}
	return os.RemoveAll(r.GitDir)
}

// takeOver moves a stranded worktree into the pool, with its owner and whatever a person has done in it.
func (p *Pool) takeOver(r git.Registration) error {
	oldLock := flock.New(r.Path + ".json")
	if locked, err := oldLock.TryLock(); !locked {
		return err
	}
	defer func() { _ = oldLock.Close() }()
	m, err := readMeta(oldLock.Path())
	if err != nil {
		return err
	}
	s, err := p.newSlot()
	if err != nil {
		return err
	}
	defer s.close()
	s.meta = m
	s.meta.GitDir = r.GitDir
	if err := s.save(); err != nil {
		return err
	}
	if err := os.Rename(r.Path, s.Path); err != nil {
		p.Notify("the repository has moved, and edits in its worktree " + r.Path + " do not count: " + err.Error())
		return errors.Join(os.Remove(s.lock.Path()), os.RemoveAll(r.GitDir))
	}
	// Neither folder need exist.
	_ = os.Rename(r.Path+sandboxSuffix, s.Private())
	_ = os.Rename(stampsOf(r.Path), stampsOf(s.Path))
	if m.Owner != (Owner{}) {
		p.Notify("the repository has moved, so its worktree " + r.Path + " is now " + s.Path)
	}
	return errors.Join(p.repo.Worktree(s.Path, r.GitDir).Register(), os.Remove(oldLock.Path()))
}

// newSlot locks a number that has never been used. The slot is not added to the pool.
func (p *Pool) newSlot() (*Slot, error) {
	for n := 1; ; n++ {
		if exists(p.metaPath(n)) || exists(p.path(n)) {
			continue
		}
		lock := flock.New(p.metaPath(n))
		if locked, err := lock.TryLock(); locked || err != nil {
			return &Slot{Path: resolved(p.path(n)), pool: p, lock: lock}, err
		}
	}
}
