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
	"phax.dev/phax/exec/proc"
)

const trialTimeout = time.Minute

// trials holds the outcome of Check, by policy and environment.
var trials sync.Map

// Check tries a policy on this machine, and returns what it enforces. It leaves nothing behind.
func Check(ctx context.Context, p Policy) (Enforcement, error) {
	p = p.shared()
	if !p.confines() {
		return unconfined, nil
	}
	try := sync.OnceValues(func() (Enforcement, error) { return p.try(context.WithoutCancel(ctx)) })
	cached, _ := trials.LoadOrStore(p.digest()+digestOf(os.Environ()...), try)
	enforced, err := cached.(func() (Enforcement, error))()
	if _, explained := errors.AsType[*fault.Error](err); err != nil && !explained {
		err = fault.New(fault.Preflight, "the sandbox does not work here: %v", err).
			Then("start phax outside any other sandbox, or accept the risk with --security unsafe")
	}
	return enforced, errors.Join(err, ctx.Err())
}

// try runs a command the way that an agent's will run. It must write in its worktree, and not beside it.
func (p Policy) try(ctx context.Context) (Enforcement, error) {
	dir, err := temporaryFolder(os.TempDir())
	if err != nil {
		return Enforcement{}, err
	}
	defer proc.Discard([]string{dir})
	p.Private, p.Worktree = filepath.Join(dir, "private"), filepath.Join(dir, "worktree")
	if err := os.Mkdir(p.Worktree, 0o700); err != nil {
		return Enforcement{}, err
	}
	s := &Sandbox{policy: p}
	if s.layout, err = p.layout(ctx); err != nil {
		return Enforcement{}, err
	}
	// The worktree is no checkout, so it gets no repository.
	s.policy.Repo = nil
	if s.walls, err = s.buildWalls(); err != nil {
		return Enforcement{}, err
	}
	defer s.Close()
	outside := filepath.Join(p.Private, "outside")
	output, err := s.runAsAgent(ctx, fmt.Sprintf(": >inside; (: >%s) 2>/dev/null; true", dag.Quote(outside)))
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

func (s *Sandbox) runAsAgent(ctx context.Context, line string) (output string, err error) {
	session, err := s.Admit(Needs{Inherited: proc.Environ(), HandsOver: true}, nil)
	if err != nil {
		return "", err
	}
	var out proc.Excerpt
	_, err = session.Run(ctx, proc.Spec{Argv: []string{s.Shell(), line}, Stdout: &out, Stderr: &out, Timeout: trialTimeout})
	return out.String(), err
}
