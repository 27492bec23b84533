package work

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/providers"
)

// Policy returns the confinement of all that runs at the site. It names no worktree until there is one.
func (s *Site) Policy() sandbox.Policy {
	p := s.Machine.Policy(s.Job.Config)
	if s.Slot != nil {
		p.Worktree = s.Slot.Path
		p.Private = s.Slot.Private()
	}
	if p.Security.ListsCommands() {
		// An empty list must not become nil, which allows every command.
		p.Security.AgentCommands = append(slices.Clone(p.Security.AgentCommands), s.Job.Plan.RequiredCommands...)
	}
	for _, route := range []*providers.Route{s.Job.Route, s.Job.Escalation} {
		if route != nil && strings.Contains(route.CLI.Executable, "/") {
			p.Programs = append(p.Programs, route.CLI.Executable)
		}
	}
	return p
}

// openSandbox returns the worktree's sandbox, with nothing in it of another node's.
func (s *Site) openSandbox(ctx context.Context) (*sandbox.Sandbox, error) {
	// A box mounts over the .git file, so that file must exist.
	if err := s.Slot.Link(); err != nil {
		return nil, err
	}
	run := fmt.Sprint(s.Job.Run, " ", s.Job.BaseTree)
	opened, err := s.Machine.sandboxes.of(ctx, s.Slot, s.Policy(), run)
	if err != nil {
		return nil, err
	}
	first := s.sandbox == nil
	s.sandbox = opened
	if first {
		return opened, opened.Tidy()
	}
	return opened, nil
}

// EnterSandbox returns the worktree's sandbox, with its git brought up to date with the worktree's.
func (s *Site) EnterSandbox(ctx context.Context) (*sandbox.Sandbox, error) {
	opened, err := s.openSandbox(ctx)
	if err != nil {
		return nil, err
	}
	head := s.Slot.Head()
	if s.shown != "" {
		head = s.shown
	}
	return opened, opened.Present(head, s.Slot.Index())
}

// CloseSandbox ends the worktree's sandbox, if it has one.
func (s *Site) CloseSandbox() { s.Machine.sandboxes.close(s.Slot) }

// HasStash reports whether a command has left changes in the sandbox's git stash.
func (s *Site) HasStash() bool { return s.sandbox != nil && s.sandbox.HasStash() }

// showing calls run while commands see commit as HEAD, and afterwards head again.
func (s *Site) showing(commit, head git.ID, run func() error) error {
	s.shown = commit
	defer func() { s.shown = "" }()
	if s.Job.Config.Security.Mode != dag.Unsafe {
		return run()
	}
	// With no sandbox, commands see the worktree's own HEAD.
	if err := s.Slot.Worktree().Present(commit); err != nil {
		return err
	}
	runErr := run()
	if err := s.Slot.Worktree().Present(head); err != nil {
		return err
	}
	return runErr
}

// Merged is what git makes of two sides.
type Merged struct {
	Tree      git.ID
	Conflicts []git.Conflict
}

// merge merges two commits by the rules of the worktree.
func (s *Site) merge(ctx context.Context, ours, theirs git.Side) (m Merged, err error) {
	err = s.withMergeDrivers(ctx, func(worktree git.Worktree) (err error) {
		m.Tree, m.Conflicts, err = worktree.Merge(ctx, ours, theirs)
		return err
	})
	return m, err
}

// apply applies the change from the commit base to theirs onto ours, by the rules of the worktree.
func (s *Site) apply(ctx context.Context, base git.ID, ours, theirs git.Side) (m Merged, err error) {
	err = s.withMergeDrivers(ctx, func(worktree git.Worktree) (err error) {
		m.Tree, m.Conflicts, err = worktree.Carry(ctx, base, ours, theirs)
		return err
	})
	return m, err
}

// withMergeDrivers calls merge with a worktree whose merge drivers run in the sandbox.
func (s *Site) withMergeDrivers(ctx context.Context, merge func(git.Worktree) error) error {
	worktree := *s.Slot.Worktree()
	if !s.Repo.HasMergeDrivers() || s.Job.Config.Security.Mode == dag.Unsafe {
		return merge(worktree)
	}
	confined, err := s.EnterSandbox(ctx)
	if err != nil {
		return err
	}
	leave, err := confined.AdmitOutsider()
	if err != nil {
		return err
	}
	worktree.DriverShell = confined.Shell()
	return errors.Join(merge(worktree), leave())
}

// StartAfresh drops all that commands have left: ignored files, and the sandbox's home folder, caches and repository.
func (s *Site) StartAfresh(ctx context.Context) error {
	policy := s.Policy()
	var closing conc.WaitGroup
	closing.Go(func() {
		sandbox.Prestart(policy)
		s.CloseSandbox()
	})
	scrubErr := s.Slot.Scrub(ctx)
	closing.Wait()
	freeSpace, err := s.Slot.DropPrivate()
	s.Machine.Later(freeSpace)
	return errors.Join(scrubErr, err)
}

// HasOwnPorts reports whether commands here can bind and reach ports with no regard for other worktrees'.
func (s *Site) HasOwnPorts(ctx context.Context) (bool, error) {
	opened, err := s.openSandbox(ctx)
	return err == nil && opened.HasOwnPorts(), err
}
