package work

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/run/heading"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

// Invocation is a command to run in the worktree, confined.
type Invocation struct {
	// What names it in a sentence, such as "the gate".
	What    string
	Command dag.Command
	Dir     string
	Timeout dag.Duration
	Stdin   io.Reader
	// Stdout, if set, gets a copy of the standard output.
	Stdout io.Writer
}

// mostLogged bounds what one command adds to the log, so that a runaway cannot fill the disk.
const mostLogged = 64 << 20

// Execute runs a command and returns an excerpt of its output. Its failure is a Refusal.
func (w *Work) Execute(ctx context.Context, in Invocation) (string, error) {
	if strings.Contains(in.Command.String(), store.Lost) {
		return "", w.Machine.Store.SecretLost(w.Job.Command)
	}
	confined, err := w.EnterSandbox(ctx)
	if err != nil {
		return "", err
	}
	// What held an agent says more, and is not overwritten.
	if !w.securityNoted && len(w.Calls) == 0 {
		if err := w.NoteSecurity(nil); err != nil {
			return "", err
		}
	}
	name := w.Masker.String(fmt.Sprintf("%s `%s`", in.What, in.Command))
	w.Log(heading.Command(in.What, in.Command))
	start := w.log.size()
	var excerpt proc.Excerpt
	output := w.Masker.Writer(io.MultiWriter(&excerpt, &limitedWriter{w: &w.log, left: mostLogged}))
	exit, err := confined.Run(ctx, w.processOf(in, output))
	closeErr := output.Close()
	w.lastOutput = section{start: start, length: w.log.size() - start}
	text := excerpt.String()
	_, cannotStart := errors.AsType[*proc.StartError](err)
	switch {
	case cannotStart:
		return text, w.refuse(confined.Explain(err.Error()).Hint, "%s could not start: %v", name, err)
	case err != nil || closeErr != nil:
		return text, errors.Join(err, closeErr)
	case exit.Reason == proc.TimedOut:
		refusal := w.refuse(text, "%s did not finish in %s", name, in.Timeout)
		refusal.TimedOut = true
		return text, refusal
	case exit.Code != 0:
		cause := confined.Explain(text)
		if cause.Hint != "" {
			text += "\n" + cause.Hint
		}
		refusal := w.refuse(text, "%s failed with exit code %d", name, exit.Code)
		refusal.NoFix = cause.Denied
		return text, refusal
	}
	return text, nil
}

func (w *Work) processOf(in Invocation, output io.Writer) proc.Spec {
	// A command's PHAX_STEP is that of the agent call whose work it follows.
	step := state.Work
	if w.Fixes > 0 {
		step = state.Fix
	}
	spec := proc.Spec{
		Argv:    in.Command.Argv,
		Dir:     in.Dir,
		Env:     slices.Concat(w.Environment(step), in.Command.Env),
		Stdin:   in.Stdin,
		Stdout:  output,
		Stderr:  output,
		Timeout: time.Duration(in.Timeout),
	}
	if in.Stdout != nil {
		shared := &lockedWriter{w: output}
		spec.Stdout = io.MultiWriter(in.Stdout, shared)
		spec.Stderr = shared
	}
	return spec
}

// refuse logs a command's failure and returns it as a Refusal.
func (w *Work) refuse(output, format string, args ...any) *Refusal {
	why := fmt.Sprintf(format, args...)
	w.Log(heading.Remark("%s", why))
	return &Refusal{Why: why, Output: output}
}

// RunConfigured runs one of the config's commands, such as "the setup command". Its failure is a Refusal.
func (w *Work) RunConfigured(ctx context.Context, what string, c dag.Command) error {
	_, err := w.Execute(ctx, Invocation{What: what, Command: c, Timeout: w.Job.Config.Commands.Timeout})
	return err
}
