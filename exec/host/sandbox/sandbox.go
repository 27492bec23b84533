package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox/door"
	"phax.dev/phax/exec/host/sandbox/keeper"
	"phax.dev/phax/exec/repo/git"
)

// Sandbox is the environment of one worktree. One program runs in it at a time, with whatever that starts.
type Sandbox struct {
	// cliPaths are those that only agents' CLIs are shown. Their rooms stay open from one node to the next.
	cliPaths []string

	policy Policy
	// layout and git are nil in unsafe mode, and git also outside a repository.
	layout *layout
	git    *git.Private
	walls  walls
	// door is nil until a program hands over its commands.
	door *door.Door
	// temporary says that the private folder ends with the sandbox.
	temporary bool
}

// walls enforce a layout, as a box, as a fence or, in unsafe mode, not at all.
type walls interface {
	strength() Strength
	// dir is where programs see the worktree, and commonAt the shared folders of the user's .git.
	dir() string
	commonAt() string
	// enter prepares for a program and all that it starts.
	enter(purpose) (visit, error)
	// enterCLI prepares for an agent's CLI, whose commands have the given visit.
	enterCLI(Needs, *cliLayout, visit) (visit, error)
	// refusedHosts returns those that programs have asked for in vain since the last call.
	refusedHosts() []string
	// intact reports whether the walls still stand as they were built.
	intact() bool
	close()
}

// purpose says whose commands run.
type purpose int

const (
	forProject purpose = iota
	forAgent
)

// visit is how processes start during one run.
type visit struct {
	start proc.Starter
	env   []string
	// tmp is their TMPDIR.
	tmp string
	// scratch is removed when they have ended, even if phax is killed. Then leave is called, if it is set.
	scratch []string
	leave   func() error
}

func (v visit) run(ctx context.Context, spec proc.Spec) (proc.Exit, error) {
	spec.Start = v.start
	spec.Scratch = slices.Concat(spec.Scratch, v.scratch)
	exit, err := proc.Run(ctx, spec)
	return exit, errors.Join(err, v.end())
}

func (v visit) end() error {
	proc.Discard(v.scratch)
	if v.leave == nil {
		return nil
	}
	return v.leave()
}

// noBox is why this machine has no box, once that is known. After hadBox, a failure to make one is an error instead.
var (
	noBox  atomic.Pointer[keeper.Unavailable]
	hadBox atomic.Bool
)

// Prestart makes the Open that is about to follow quicker.
func Prestart(p Policy) {
	if p.confines() && noBox.Load() == nil {
		keeper.Prestart()
	}
}

// Open makes the policy's sandbox: a box where the machine can, and else a fence. The caller must Close it.
func Open(ctx context.Context, p Policy) (s *Sandbox, err error) {
	s = &Sandbox{policy: p, temporary: p.Private == ""}
	if s.temporary {
		s.policy.Private, err = temporaryFolder(p.Vault())
		if err != nil {
			return nil, err
		}
	}
	if err := s.build(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// OpenAtHead is Open for a checkout that no node is at work in. git shows it as it is.
func OpenAtHead(ctx context.Context, p Policy) (*Sandbox, error) {
	s, err := Open(ctx, p)
	if err != nil || s.git == nil {
		return s, err
	}
	head, index, err := p.Repo.StateOf(p.Worktree)
	if err == nil {
		err = s.Present(head, index)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func temporaryFolder(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(parent, "phax-")
	return resolve(dir), err
}

func (s *Sandbox) build(ctx context.Context) (err error) {
	if !s.policy.confines() {
		s.walls = none{s.policy}
		return nil
	}
	var refs git.RefListing
	if s.policy.Repo != nil {
		// git lists them while the walls go up.
		refs = s.policy.Repo.ListRefs(ctx)
		defer func() { _, _ = refs() }()
	}
	s.layout, err = s.policy.layout(ctx)
	if err != nil {
		return err
	}
	s.walls, err = s.buildWalls()
	if err != nil || s.policy.Repo == nil {
		return err
	}
	s.git, err = s.policy.Repo.NewPrivate(private(s.policy.Private).gitDir(), s.walls.commonAt(), refs)
	return err
}

func (s *Sandbox) buildWalls() (walls, error) {
	if noBox.Load() == nil {
		b, err := newBox(s.policy, s.layout)
		unavailable, isUnavailable := errors.AsType[*keeper.Unavailable](err)
		switch {
		case err == nil:
			hadBox.Store(true)
			return b, nil
		case !isUnavailable || hadBox.Load():
			// A run that has said that it has the box does not go on with less.
			return nil, err
		}
		noBox.Store(unavailable)
	}
	f, err := newFence(s.policy, s.layout)
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Close ends all that still runs in the sandbox.
func (s *Sandbox) Close() {
	s.closeDoor()
	if s.walls != nil {
		s.walls.close()
	}
	if s.temporary {
		proc.Discard([]string{s.policy.Private})
	}
}

// Serves reports whether the sandbox is still the one that a policy would get.
func (s *Sandbox) Serves(p Policy) bool { return p.digest() == s.policy.digest() && s.walls.intact() }

// Dir returns the worktree as programs in the sandbox see it.
func (s *Sandbox) Dir() string { return s.walls.dir() }

// Identity changes whenever what setup has made for the sandbox no longer serves.
func (s *Sandbox) Identity() string { return identity(s.policy, s.walls.strength()) }

// Present shows git's commands a commit as HEAD, with the index that a file holds.
func (s *Sandbox) Present(head git.ID, index string) error {
	if s.git == nil {
		return nil
	}
	return s.git.Present(head, index)
}

// KeepSetup makes what setup has told git last through all that other commands do.
func (s *Sandbox) KeepSetup() error {
	if s.git == nil {
		return nil
	}
	return s.git.KeepConfig()
}

// HasStash reports whether a command has left changes in git's stash.
func (s *Sandbox) HasStash() bool { return s.git != nil && s.git.HasStash() }

// Tidy removes what one phase's commands have left that means nothing to the next.
func (s *Sandbox) Tidy() error {
	if s.git == nil {
		return nil
	}
	return errors.Join(s.git.Forget(), private(s.policy.Private).emptyTmp(s.layout, s.cliPaths))
}

// Run runs setup, a gate or a command phase. The spec's Dir is relative to the
// worktree, and its Env holds only the command's own variables.
func (s *Sandbox) Run(ctx context.Context, spec proc.Spec) (proc.Exit, error) {
	v, err := s.walls.enter(forProject)
	if err != nil {
		return proc.Exit{}, err
	}
	spec.Dir = filepath.Join(s.Dir(), spec.Dir)
	spec.Env = slices.Concat(v.env, spec.Env)
	spec.Owner = s.policy.Worktree
	return v.run(ctx, spec)
}

// cutsOffAgent reports whether the agent's commands get less of the network than the project's.
func (p Policy) cutsOffAgent() bool { return p.Security.Network.Profile == dag.ProviderOnly }
