package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/run/state"
)

// refusal is an error that is the work's fault, not phax's, and that an agent may be able to mend.
type refusal struct {
	why, output string
	// outsideTree says that mending it leaves the work's tree as it is.
	outsideTree bool
}

func (r *refusal) Error() string { return r.why }

func isRefusal(err error) bool {
	_, ok := errors.AsType[*refusal](err)
	return ok
}

// asFault turns a refusal into a stop of the given kind, and leaves other errors alone.
func asFault(err error, kind fault.Kind) error {
	if r, ok := errors.AsType[*refusal](err); ok {
		return fault.New(kind, "%s", r.why).Showing(r.output)
	}
	return err
}

// invocation is a command to run in the worktree, confined.
type invocation struct {
	// what names it in a sentence, such as "the gate".
	what    string
	command dag.Command
	dir     string
	timeout dag.Duration
	stdin   io.Reader
	// stdout, if set, gets a copy of the standard output.
	stdout io.Writer
}

// mostLogged bounds what one command adds to the log, so that a runaway cannot fill the disk.
const mostLogged = 64 << 20

// execute runs a command and returns an excerpt of its output. Its failure is a refusal.
func (t *task) execute(ctx context.Context, in invocation) (string, error) {
	confined, err := t.enterSandbox(ctx)
	if err != nil {
		return "", err
	}
	if err := t.writeSecurity(nil); err != nil {
		return "", err
	}
	name := t.masker.String(fmt.Sprintf("%s `%s`", in.what, in.command))
	t.log.printf("== %s", name)
	var excerpt proc.Excerpt
	output := t.masker.Writer(io.MultiWriter(&excerpt, &limitedWriter{&t.log, mostLogged}))
	spec := proc.Spec{
		Argv: in.command.Argv, Dir: in.dir, Env: slices.Concat(t.environment(t.commandStep()), in.command.Env),
		Stdin: in.stdin, Stdout: output, Stderr: output, Timeout: time.Duration(in.timeout),
	}
	if in.stdout != nil {
		shared := &lockedWriter{w: output}
		spec.Stdout, spec.Stderr = io.MultiWriter(in.stdout, shared), shared
	}
	exit, err := confined.Run(ctx, spec)
	closeErr := output.Close()
	text := excerpt.String()
	_, cannotStart := errors.AsType[*proc.StartError](err)
	switch {
	case cannotStart:
		return text, t.refuse(confined.Explain(err.Error()), "%s could not start: %v", name, err)
	case err != nil || closeErr != nil:
		return text, errors.Join(err, closeErr)
	case exit.Reason == proc.TimedOut:
		return text, t.refuse(text, "%s did not finish in %s", name, in.timeout)
	case exit.Code != 0:
		if hint := confined.Explain(text); hint != "" {
			text += "\n" + hint
		}
		return text, t.refuse(text, "%s failed with exit code %d", name, exit.Code)
	}
	return text, nil
}

// refuse logs a command's failure and returns it as a refusal.
func (t *task) refuse(output, format string, args ...any) error {
	why := fmt.Sprintf(format, args...)
	t.log.printf("== %s", why)
	return &refusal{why: why, output: output}
}

// commandStep is the PHAX_STEP of a command: that of the agent call whose work it follows.
func (t *task) commandStep() state.Step {
	if t.work != nil && t.work.Fixes > 0 {
		return state.Fix
	}
	return state.Work
}

type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}
