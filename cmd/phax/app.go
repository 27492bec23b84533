package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/fault"
)

// app is what every command's Run method is given.
type app struct {
	globals
	ctx            context.Context
	stdout, stderr *os.File
}

// printf writes a result. Control characters in it are made harmless.
func (a *app) printf(format string, args ...any) {
	_, _ = a.stdout.WriteString(term.Text(fmt.Sprintf(format, args...)))
}

// notef writes a line of progress or a warning.
func (a *app) notef(format string, args ...any) {
	_, _ = a.stderr.WriteString(term.Text(fmt.Sprintf(format, args...)) + "\n")
}

// printJSON writes a result for scripts.
func printJSON[T any](a *app, value T) error {
	enc := json.NewEncoder(a.stdout)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(value)
}

// reported ends phax with an exit code, after a command has printed the cause itself.
type reported fault.Kind

func (r reported) Error() string { return fmt.Sprintf("exit status %d", int(r)) }

// exitCode prints err with its way on, and returns the exit code for it.
func (a *app) exitCode(err error) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[reported](err); ok {
		return int(code)
	}
	stop := fault.From(err)
	a.notef("phax: %s", stop.Message)
	if stop.Detail != "" {
		a.notef("%s", term.Indent(stop.Detail, "  | "))
	}
	if stop.Next != "" {
		a.notef("Next: %s", stop.Next)
	}
	return int(stop.Kind)
}
