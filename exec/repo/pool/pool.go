// Package pool keeps a repository's worktrees, and reuses them from phase to
// phase with their ignored files warm.
package pool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"phax.dev/phax/exec/repo/git"
)

// Owner is the node of a run that a worktree is kept for.
type Owner struct {
	Run  string `json:"run"`
	Node string `json:"node"`
}

// Review is the Node of the worktree that has a run's branch checked out.
const Review = "@review"

// Pool is one process's view of the worktrees. Each slot that it has touched
// stays locked until Close, so what it knows of them stays true.
type Pool struct {
	// Notify is told of a folder that had to be moved aside.
	Notify func(message string)

	repo *git.Repo
	dir  string

	mu    sync.Mutex
	slots map[int]*Slot
	// reconciled says that git's list of worktrees has been checked against the pool.
	reconciled bool
	// admin orders this process's changes to git's list of worktrees.
	admin sync.Mutex
}

// New returns the pool in dir. It makes nothing until a slot is needed.
func New(repo *git.Repo, dir string) *Pool {
	return &Pool{Notify: func(string) {}, repo: repo, dir: dir, slots: map[int]*Slot{}}
}

// Close unlocks every slot.
func (p *Pool) Close() {
	for _, s := range p.slots {
		s.close()
	}
}

// Acquire returns the worktree kept for owner, else a free one, by choice one that
// holds the tree want, else a new one. The caller ends with Keep or Release.
func (p *Pool) Acquire(ctx context.Context, owner Owner, want git.ID) (*Slot, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	kept, err := p.kept(ctx, func(o Owner) bool { return o == owner })
	if err != nil {
		return nil, err
	}
	var s *Slot
	if len(kept) > 0 {
		s = kept[0]
	} else {
		s, err = p.free(want)
	}
	if err != nil {
		return nil, err
	}
	s.inUse = true
	s.meta.Owner = owner
	return s, nil
}

// Kept returns the worktrees kept for the owners that match, free ones having the
// zero Owner. It leaves out those in use. The caller ends each with Keep or Release.
func (p *Pool) Kept(ctx context.Context, match func(Owner) bool) ([]*Slot, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	slots, err := p.kept(ctx, match)
	for _, s := range slots {
		s.inUse = true
	}
	return slots, err
}

func (p *Pool) kept(ctx context.Context, match func(Owner) bool) ([]*Slot, error) {
	if err := p.reconcile(ctx); err != nil {
		return nil, err
	}
	var slots []*Slot
	for _, n := range p.numbers() {
		if p.slots[n] == nil {
			m, err := readMeta(p.metaPath(n))
			if err != nil || !match(m.Owner) {
				continue
			}
			// Another process may be looking whether a kept slot is free.
			patience := time.Second
			if m.Owner == (Owner{}) {
				patience = 0
			}
			if err := p.adopt(ctx, n, patience, match); err != nil {
				return nil, err
			}
		}
		if s := p.slots[n]; s != nil && !s.inUse && match(s.meta.Owner) {
			slots = append(slots, s)
		}
	}
	return slots, nil
}

func (p *Pool) free(want git.ID) (*Slot, error) {
	isFree := func(o Owner) bool { return o == Owner{} }
	var best *Slot
	for _, s := range p.slots {
		if !s.inUse && isFree(s.meta.Owner) && (best == nil || s.meta.Tree == want) {
			best = s
		}
	}
	if best != nil {
		return best, nil
	}
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return nil, err
	}
	for n := 1; ; n++ {
		if p.slots[n] != nil {
			continue
		}
		if err := p.adopt(context.Background(), n, 0, isFree); err != nil || p.slots[n] != nil {
			return p.slots[n], err
		}
	}
}

// adopt locks slot n and adds it to the pool, if its owner matches. It passes over a slot that another
// process has. It also passes over one whose file is damaged or lost, so that any work in its folder stays there.
func (p *Pool) adopt(ctx context.Context, n int, patience time.Duration, match func(Owner) bool) error {
	lock := flock.New(p.metaPath(n))
	locked, err := lock.TryLock()
	if !locked && err == nil && patience > 0 {
		waiting, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		locked, err = lock.TryLockContext(waiting, 5*time.Millisecond)
		if errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("the worktree %s is in use by another phax", p.path(n))
		}
	}
	if !locked {
		return err
	}
	m, err := readMeta(lock.Path())
	if err != nil || !match(m.Owner) || m.Version == 0 && exists(p.path(n)) {
		return lock.Close()
	}
	if m.Version == 0 {
		// A new slot holds no work, and its file must name an activity whenever it is first saved.
		m.Activity = Resetting
	}
	// git stores a worktree's path with its links resolved.
	dir, err := filepath.EvalSymlinks(p.dir)
	if err != nil {
		return errors.Join(err, lock.Close())
	}
	s := &Slot{Path: filepath.Join(dir, filepath.Base(p.path(n))), pool: p, lock: lock, meta: m}
	p.slots[n] = s
	if m.Owner == (Owner{}) {
		// Whoever visited it came for a node that has ended since.
		err = os.RemoveAll(visitStamp.path(s.Path))
	} else {
		s.wasKept = exists(s.Path)
	}
	return errors.Join(err, s.leaveOldClone())
}

const prefix = "phax-"

func (p *Pool) path(n int) string     { return filepath.Join(p.dir, prefix+strconv.Itoa(n)) }
func (p *Pool) metaPath(n int) string { return p.path(n) + ".json" }

func (p *Pool) numbers() []int {
	entries, _ := os.ReadDir(p.dir)
	var numbers []int
	for _, e := range entries {
		if name, ok := strings.CutSuffix(strings.TrimPrefix(e.Name(), prefix), ".json"); ok {
			if n, err := strconv.Atoi(name); err == nil {
				numbers = append(numbers, n)
			}
		}
	}
	slices.Sort(numbers)
	return numbers
}

// Exclusively runs a git command that reads or changes the list of worktrees,
// which git does not lock itself.
func (p *Pool) Exclusively(run func() error) error {
	p.admin.Lock()
	defer p.admin.Unlock()
	if exists(p.dir) {
		lock := flock.New(filepath.Join(p.dir, "pool.lock"))
		if err := lock.Lock(); err != nil {
			return err
		}
		defer func() { _ = lock.Close() }()
	}
	return run()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
