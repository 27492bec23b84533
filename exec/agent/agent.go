// Package agent runs one call to an agent CLI, under the limits of the security mode.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"phax.dev/phax/exec/proc"
	"phax.dev/phax/exec/sandbox"
	"phax.dev/phax/exec/secret"
	"phax.dev/phax/providers"
)

// Call is one request to one provider.
type Call struct {
	Route   providers.Route
	Request providers.Request
	Policy  sandbox.Policy
	// Env holds the variables to add.
	Env           []string
	Timeout, Idle time.Duration
	// Owner is proc.Spec.Owner.
	Owner string
	// Masker replaces secret.Default. A login from the CLI's settings is masked besides.
	Masker *secret.Masker
	// Transcript, if set, gets the CLI's stdout with secrets masked.
	Transcript io.Writer
	// OnUpdate, if set, gets news while the call runs, one at a time.
	OnUpdate func(providers.Update)
}

// Run makes a call. It fails only if the CLI could not start or ctx was cancelled; the
// outcome then still holds the session and the usage so far.
func Run(ctx context.Context, c Call) (providers.Outcome, error) {
	unstarted := providers.Outcome{Session: c.Request.Session}
	l, err := describe(c.Route, c.Request, c.Policy)
	if err != nil {
		return unstarted, err
	}
	spec, err := l.spec(ctx, c.Env)
	if err != nil {
		proc.Discard(spec.Scratch)
		return unstarted, err
	}
	out := newOutput(l.Reader, c)
	out.report(providers.Update{Session: l.Session})
	maskers := append(l.maskers(), cmp.Or(c.Masker, secret.Default()))
	stdout, flushStdout := masked(out, maskers)
	stderr, flushStderr := masked(&out.stderr, maskers)
	spec.Stdout, spec.Stderr, spec.Done = stdout, stderr, out.done
	spec.Timeout, spec.Idle, spec.Owner = c.Timeout, c.Idle, c.Owner

	exit, err := proc.Run(ctx, spec)
	err = cmp.Or(err, errors.Join(flushStdout(), flushStderr()))
	out.lines.Flush()
	if err != nil {
		// A CLI may exit with 0 when it is interrupted.
		exit.Code = cmp.Or(exit.Code, -1)
	}
	return c.outcome(out, exit), err
}

func (c Call) outcome(out *output, exit proc.Exit) providers.Outcome {
	o := out.reader.End(exit.Code, out.stderr.String())
	switch {
	case o.Failure == nil:
		return o
	case exit.Reason == proc.TimedOut:
		o.Failure = &providers.Failure{Kind: providers.TimedOut, Message: fmt.Sprintf("the agent ran past its timeout of %v", c.Timeout)}
	case exit.Reason == proc.Idle:
		o.Failure = &providers.Failure{Kind: providers.TimedOut, Message: fmt.Sprintf("the agent was silent for %v", c.Idle)}
	case out.overlong:
		o.Failure.Message += fmt.Sprintf(" (a line of its output was over the limit of %d MB)", maxLine>>20)
	}
	o.Failure.Message = clip(o.Failure.Message)
	o.Failure.ExitCode, o.Failure.Excerpt = exit.Code, cmp.Or(strings.TrimSpace(out.stderr.String()), strings.TrimSpace(out.recent.String()))
	return o
}
