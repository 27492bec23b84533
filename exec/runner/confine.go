package runner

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

// Policy returns the confinement of a configuration, for no worktree yet.
func (r *Runner) Policy(config dag.Config) sandbox.Policy {
	return sandbox.Policy{Security: config.Security, Root: r.repo.Root, Repo: r.repo, State: r.home, Setup: config.Commands.Setup}
}

func (t *task) policy() sandbox.Policy {
	p := t.Policy(t.job.Config)
	p.Worktree, p.Private = t.slot.Path, t.slot.Private()
	if p.Security.ListsCommands() {
		p.Security.AgentCommands = append(slices.Clone(p.Security.AgentCommands), t.job.Plan.RequiredCommands...)
	}
	for _, route := range []*providers.Route{t.job.Route, t.job.Escalation} {
		if route != nil && strings.Contains(route.CLI.Executable, "/") {
			p.Programs = append(p.Programs, route.CLI.Executable)
		}
	}
	return p
}

// openSandbox returns the worktree's sandbox, with nothing in it of another node's.
func (t *task) openSandbox(ctx context.Context) (*sandbox.Sandbox, error) {
	// A box mounts over the .git file, so that must be there, and stay.
	if err := t.slot.Link(); err != nil {
		return nil, err
	}
	s, err := t.sandboxes.of(ctx, t.slot, t.policy(), fmt.Sprint(t.job.Run, " ", t.job.BaseTree))
	if err != nil || s == t.sandbox {
		return s, err
	}
	first := t.sandbox == nil
	t.sandbox = s
	if first {
		err = s.Tidy()
	}
	return s, err
}

// enterSandbox returns the worktree's sandbox, in which git shows the work on top of HEAD, or as HEAD while it is gated.
func (t *task) enterSandbox(ctx context.Context) (*sandbox.Sandbox, error) {
	s, err := t.openSandbox(ctx)
	if err != nil {
		return nil, err
	}
	head := t.slot.Head()
	if t.gated != "" {
		head = t.gated
	}
	return s, s.Present(head, t.slot.Index())
}

// asCommit calls run while git shows the work as CI would see it: committed, with a clean status.
func (t *task) asCommit(run func() error) (err error) {
	t.gated = t.work.Start
	defer func() { t.gated = "" }()
	if t.work.Tree != t.startTree {
		commit := git.Commit{Tree: t.work.Tree, Parents: commitsOf(t.job.Parents), Message: t.job.message(len(t.job.Parents) > 1)}
		if t.gated, err = t.repo.WriteAsUser(commit); err != nil {
			return err
		}
	}
	if t.job.Config.Security.Mode != dag.Unsafe {
		return run()
	}
	// With no sandbox, commands see the worktree's own HEAD.
	if err := t.slot.Worktree().Present(t.gated); err != nil {
		return err
	}
	err = run()
	if restoreErr := t.slot.Worktree().Present(t.work.Start); restoreErr != nil {
		return restoreErr
	}
	return err
}

// merging calls merge with a worktree whose merge drivers run in the sandbox.
func (t *task) merging(ctx context.Context, merge func(git.Worktree) error) error {
	worktree := *t.slot.Worktree()
	if !t.repo.HasMergeDrivers() || t.job.Config.Security.Mode == dag.Unsafe {
		return merge(worktree)
	}
	s, err := t.enterSandbox(ctx)
	if err != nil {
		return err
	}
	leave, err := s.AdmitOutsider()
	if err != nil {
		return err
	}
	worktree.DriverShell = s.Shell()
	return errors.Join(merge(worktree), leave())
}

// startAfresh drops all that commands have left: ignored files, and the sandbox's home folder, caches and repository.
func (t *task) startAfresh(ctx context.Context) error {
	policy := t.policy()
	var closing conc.WaitGroup
	closing.Go(func() {
		sandbox.Prestart(policy)
		t.sandboxes.close(t.slot)
	})
	scrubErr := t.slot.Scrub(ctx)
	closing.Wait()
	trash, err := t.slot.DropPrivate()
	t.Later(trash)
	return errors.Join(scrubErr, err)
}
