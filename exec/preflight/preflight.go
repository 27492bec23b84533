// Package preflight holds the checks that are made before anything is paid for.
// A run, its prediction and doctor all take theirs from here.
package preflight

import (
	"cmp"
	"context"
	"strings"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
	"phax.dev/phax/providers"
)

// Subject is a run that is about to start or to go on.
type Subject struct {
	Machine *work.Machine
	// Spec has its base.
	Spec *state.Spec
	// Due are the nodes that are not cached.
	Due        []Due
	AllowDirty bool
	// Routes returns who can make a phase's calls with a choice of model, the first being preferred.
	Routes func(dag.Phase, dag.Choice) ([]providers.Route, error)
	// Notify is told what a person should know.
	Notify func(message string)
}

// Due is a node that will be worked on.
type Due struct {
	// Phase holds the defaults for a repair, if the node is no phase.
	Phase dag.Phase
	// CallsAgent says that it is sure to. A repair is not, and is checked when it comes to that.
	CallsAgent bool
}

// Check returns the stop that a run would meet, or nil.
type Check func(context.Context, *Subject) error

// Pass returns the stop of the first check that fails.
func (s *Subject) Pass(ctx context.Context, checks ...Check) error {
	for _, check := range checks {
		if err := check(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// Work checks that the nodes that are due can be done.
func Work(ctx context.Context, s *Subject) error {
	if len(s.Due) == 0 {
		return nil
	}
	// It starts a process, so it goes beside the others.
	var identityErr error
	var identity conc.WaitGroup
	identity.Go(func() { identityErr = Identity(ctx, s) })
	err := s.Pass(ctx, Filters, Programs, Sandbox, Copies, Agents)
	identity.Wait()
	return cmp.Or(identityErr, err)
}

// BeforePhases makes the checks that need no phases, for a plan whose phases a model has yet to find.
func BeforePhases(ctx context.Context, s *Subject) error {
	return s.Pass(ctx, Identity, Filters, installedPrograms, Sandbox, Clean)
}

// isLocal reports whether the phases run on this machine. A worker makes its own checks.
func (s *Subject) isLocal() bool { return s.Spec.Config.Executor.Kind != dag.Temporal }

// Sandbox tries the sandbox, and says which strength is in force.
func Sandbox(ctx context.Context, s *Subject) error {
	enforced, err := sandbox.Check(ctx, s.Machine.Policy(s.Spec.Config))
	if err != nil {
		return err
	}
	if enforced.Mode == dag.Unsafe {
		s.Notify("warning: security is " + enforced.String())
	} else {
		s.Notify("security: " + enforced.String())
	}
	if dropped := s.Spec.Config.Security.Dropped; len(dropped) > 0 {
		s.Notify("--security dropped the project's grants: " + strings.Join(dropped, ", ") +
			"; to keep one, put it in ~/.phax/config.cue")
	}
	return nil
}

// Copies warns of entries of copy that name nothing.
func Copies(_ context.Context, s *Subject) error {
	if _, missing := s.Machine.Copies(s.Spec.Config.Copy); len(missing) > 0 {
		s.Notify("warning: copy names what this checkout lacks: " + strings.Join(missing, ", "))
	}
	return nil
}
