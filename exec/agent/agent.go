// Package agent calls agent CLIs, under the limits of the security mode. Caller is the way in.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/providers"
)

// Try is one start of an agent's CLI.
type Try struct {
	Route   providers.Route
	Request providers.Request
	Policy  sandbox.Policy
	// Sandbox is the policy's, if it is open. Without it, the call gets one of its own.
	Sandbox *sandbox.Sandbox
	// Env holds the variables to add.
	Env           []string
	Timeout, Idle time.Duration
	// Masker replaces secret.Default. A login from the CLI's settings is masked besides.
	Masker *secret.Masker
	// Transcript, if set, gets the CLI's stdout with secrets masked.
	Transcript io.Writer
	// OnUpdate, if set, gets news while the call runs, one at a time.
	OnUpdate func(providers.Update)
	// Abort, if set, has a Caller stop the CLI when it is done. Its cause is then the try's error.
	Abort context.Context
}

// Run makes a try. It fails only if the CLI could not start or ctx was cancelled; the
// outcome then still holds the session and the usage so far.
func Run(ctx context.Context, t Try) (providers.Outcome, error) {
	unstarted := providers.Outcome{Session: t.Request.Session}
	if t.Sandbox == nil {
		t.Policy.ReadOnly = t.Request.Access != providers.ReadWrite
		t.Policy.Programs = []string{t.Route.CLI.Executable}
		s, err := sandbox.OpenAtHead(ctx, t.Policy)
		if err != nil {
			return unstarted, err
		}
		defer s.Close()
		t.Sandbox = s
	}
	p, err := describe(t.Route, t.Request, t.Policy, t.Sandbox)
	if err != nil {
		return unstarted, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if err := p.awaitTurnToRefresh(ctx); err != nil {
		return unstarted, err
	}
	session, err := p.admit(t.Sandbox, t.Env)
	if err != nil {
		proc.Discard([]string{p.launch.Files})
		return unstarted, err
	}
	out := newOutput(p.Reader, t)
	out.onCommand = func() {
		if p.launch.Confined() && dag.HandsOver(t.Route.Provider, t.Route.CLI) && !session.HandedOver() {
			stop(keptItsCommands(t.Route))
		}
	}
	out.report(providers.Update{Session: p.Session})
	maskers := append(p.maskers(), cmp.Or(t.Masker, secret.Default()))
	stdout, flushStdout := masked(out, maskers)
	stderr, flushStderr := masked(&out.stderr, maskers)

	exit, err := session.Run(ctx, proc.Spec{
		Argv:    append([]string{p.launch.Program}, p.Argv[1:]...),
		Stdin:   strings.NewReader(p.Stdin),
		Stdout:  stdout,
		Stderr:  stderr,
		Done:    out.done,
		Timeout: t.Timeout,
		Idle:    t.Idle,
		Scratch: []string{p.launch.Files},
	})
	err = cmp.Or(err, errors.Join(flushStdout(), flushStderr()))
	out.lines.Flush()
	if refused, ok := errors.AsType[*fault.Error](context.Cause(ctx)); ok && refused.Kind == fault.Preflight {
		err = refused
	}
	if err != nil {
		// A CLI may exit with 0 when it is interrupted.
		exit.Code = cmp.Or(exit.Code, -1)
	}
	return t.outcome(out, exit), err
}

// keptItsCommands is the stop for a CLI that has run a command beside its login, against what it was told.
func keptItsCommands(r providers.Route) error {
	const stopped = "%s ran a command by itself instead of passing it to the sandbox, so it was stopped: " +
		"its version or an administrator's settings overrule phax's"
	return fault.New(fault.Preflight, stopped, r.Provider).Then("%s", cmp.Or(r.CLI.Install, "update it"))
}

func (t Try) outcome(out *output, exit proc.Exit) providers.Outcome {
	o := out.reader.End(exit.Code, out.stderr.String())
	o.Usage = o.Usage.AtLeastZero()
	o.Session.Counted = o.Session.Counted.AtLeastZero()
	switch {
	case o.Failure == nil:
		return o
	case exit.Reason == proc.TimedOut:
		o.Failure = timedOut("the agent ran past its timeout of %v", t.Timeout)
	case exit.Reason == proc.Idle:
		o.Failure = timedOut("the agent was silent for %v", t.Idle)
	case out.overlong:
		o.Failure.Message += fmt.Sprintf(" (a line of its output was over the limit of %d MB)", maxLine>>20)
	}
	o.Failure.Message = clip(o.Failure.Message)
	o.Failure.ExitCode = exit.Code
	o.Failure.Excerpt = cmp.Or(strings.TrimSpace(out.stderr.String()), strings.TrimSpace(out.recent.String()))
	return o
}

func timedOut(format string, after time.Duration) *providers.Failure {
	return &providers.Failure{Kind: providers.TimedOut, Message: fmt.Sprintf(format, after)}
}
