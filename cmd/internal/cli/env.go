// Package cli is what the commands of phax share: output, exit codes, and opening the project and its engine.
// The commands are in the packages below it. Each takes its flags, calls a package that does the work, and prints.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/fault"
)

// Env is what every command's Run method is given.
type Env struct {
	// Ctx ends when phax is told to stop.
	Ctx            context.Context
	Stdout, Stderr *os.File
	// Verbose and Trace are the global flags.
	Verbose, Trace bool
	// Version is that of phax.
	Version string

	// outbox, if set, keeps a reader of the output from holding the command up.
	outbox *outbox
}

// Printf writes a result. Control characters in it are made harmless.
func (env *Env) Printf(format string, args ...any) {
	_, _ = io.WriteString(env.Writer(env.Stdout), term.Text(fmt.Sprintf(format, args...)))
}

// Note writes a line of progress or a warning.
func (env *Env) Note(message string) {
	_, _ = io.WriteString(env.Writer(env.Stderr), term.Text(message)+"\n")
}

// Notef is Note with a format.
func (env *Env) Notef(format string, args ...any) { env.Note(fmt.Sprintf(format, args...)) }

// PrintJSON writes a result for scripts.
func PrintJSON[T any](env *Env, value T) error {
	enc := json.NewEncoder(env.Writer(env.Stdout))
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(value)
}

// Reported ends phax with an exit code, after a command has printed the cause itself.
type Reported fault.Kind

func (r Reported) Error() string { return fmt.Sprintf("exit status %d", int(r)) }

// ExitCode prints err with its way on, and returns the exit code for it.
func (env *Env) ExitCode(err error) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[Reported](err); ok {
		return int(code)
	}
	stop := fault.From(err)
	env.Notef("phax: %s", stop.Message)
	if stop.Detail != "" {
		env.Note(term.Indent(stop.Detail, "  | "))
	}
	if stop.Next != "" {
		env.Notef("Next: %s", stop.Next)
	}
	return int(stop.Kind)
}
