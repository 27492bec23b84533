package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
)

const trialTimeout = time.Minute

// trial is the outcome of a Check, which is known once done is closed.
type trial struct {
	who      purpose
	done     chan struct{}
	enforced Enforcement
	err      error
}

// trials holds one trial for each policy, environment and purpose.
var trials sync.Map

// Check tries a policy on this machine, and returns what it enforces. It leaves nothing behind.
func Check(ctx context.Context, p Policy) (Enforcement, error) { return check(ctx, p, forProject) }

// CheckAsAgent is Check by the longer way of an agent's command.
// A run leaves that to Admit, which fails before the CLI starts.
func CheckAsAgent(ctx context.Context, p Policy) (Enforcement, error) { return check(ctx, p, forAgent) }

func check(ctx context.Context, p Policy, who purpose) (Enforcement, error) {
	p = p.shared()
	if !p.confines() {
		return unconfined, nil
	}
	key := fmt.Sprint(p.digest(), digestOf(os.Environ()...), who)
	stored, begun := trials.LoadOrStore(key, &trial{who: who, done: make(chan struct{})})
	t := stored.(*trial)
	if !begun {
		t.run(context.WithoutCancel(ctx), p)
	}
	<-t.done
	enforced, err := t.enforced, t.err
	if _, explained := errors.AsType[*fault.Error](err); err != nil && !explained {
		err = fault.New(fault.Preflight, "the sandbox does not work here: %v", err).
			Then("start phax outside any other sandbox, or accept the risk with --security unsafe")
	}
	return enforced, errors.Join(err, ctx.Err())
}

// run does the trial. It closes done before it clears up, so that other callers need not wait for that.
func (t *trial) run(ctx context.Context, p Policy) {
	Prestart(p)
	s := &Sandbox{policy: p}
	// It lies where worktrees will, since /tmp may be mounted so that nothing in it can run.
	dir, err := temporaryFolder(p.State)
	t.err = err
	if err == nil {
		defer proc.Discard([]string{dir})
		defer s.Close()
		t.enforced, t.err = s.try(ctx, dir, t.who)
	}
	close(t.done)
}

// try runs a command, which must write in its worktree, and not beside it.
func (s *Sandbox) try(ctx context.Context, dir string, who purpose) (_ Enforcement, err error) {
	s.policy.Private = filepath.Join(dir, "private")
	s.policy.Worktree = filepath.Join(dir, "worktree")
	p := s.policy
	if err := os.Mkdir(p.Worktree, 0o700); err != nil {
		return Enforcement{}, err
	}
	s.layout, err = p.layout(ctx)
	if err != nil {
		return Enforcement{}, err
	}
	// The worktree is no checkout, so it gets no repository.
	s.policy.Repo = nil
	s.walls, err = s.buildWalls()
	if err != nil {
		return Enforcement{}, err
	}
	outside := filepath.Join(p.Private, "outside")
	output, err := s.runLine(ctx, who, fmt.Sprintf(": >inside; (: >%s) 2>/dev/null; true", dag.Quote(outside)))
	switch {
	case err != nil:
		return Enforcement{}, err
	case !exists(filepath.Join(p.Worktree, "inside")):
		return Enforcement{}, fmt.Errorf("a command did not run: %s", output)
	case exists(outside):
		return Enforcement{}, errors.New("a write outside the sandbox was allowed")
	}
	return s.Enforced(), nil
}

func (s *Sandbox) runLine(ctx context.Context, who purpose, line string) (output string, err error) {
	var out proc.Excerpt
	spec := proc.Spec{Argv: []string{"/bin/sh", "-c", line}, Stdout: &out, Stderr: &out, Timeout: trialTimeout}
	run := s.Run
	if who == forAgent {
		session, err := s.Admit(Needs{Inherited: proc.Environ(), HandsOver: true}, nil)
		if err != nil {
			return "", err
		}
		run = session.Run
		spec.Argv = []string{s.Shell(), line}
	}
	_, err = run(ctx, spec)
	return out.String(), err
}
