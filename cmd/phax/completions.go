package main

import (
	"fmt"
	"slices"

	"phax.dev/phax/cmd/internal/complete"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
)

type completionsCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"The shell."`
}

// Help is called by kong.
func (c *completionsCmd) Help() string {
	return `Add one line to the shell's start-up file:

	bash  eval "$(phax completions bash)"
	zsh   eval "$(phax completions zsh)"    (after compinit)
	fish  phax completions fish | source`
}

func (c *completionsCmd) Run(a *app) error {
	script, err := complete.Script(c.Shell)
	if err == nil {
		_, err = a.stdout.Write(script)
	}
	return err
}

// completeWordCmd is what those scripts call.
type completeWordCmd struct {
	Words []string `arg:"" optional:"" help:"The words after phax, up to the one to complete."`
}

func (c *completeWordCmd) Run(a *app) error {
	for _, candidate := range complete.Candidates(newParser(&cli{}).Model, c.Words, a.completeValue) {
		if _, err := fmt.Fprintln(a.stdout, term.Text(candidate)); err != nil {
			return err
		}
	}
	return nil
}

// completeValue goes by a value's placeholder, so a new command needs no code to be completed.
func (a *app) completeValue(placeholder string, typed complete.Typed) []string {
	switch placeholder {
	case "run":
		return a.runNames()
	case "target", "other":
		return append(a.runNames(), complete.Files)
	case "phase":
		return a.phaseNames(typed)
	case "mode", "profile":
		return []string{string(dag.Secure), string(dag.Isolated), string(dag.Unsafe)}
	case "plan", "plans", "file", "files", "path", "dir":
		return []string{complete.Files}
	}
	return nil
}

func (a *app) runNames() []string {
	e, err := a.engine()
	if err != nil {
		return nil
	}
	defer e.Close()
	return e.Store.Names()
}

// phaseNames returns the phases of the run or the plan that the line names, and none if it cannot be read.
func (a *app) phaseNames(typed complete.Typed) []string {
	var plan *dag.Plan
	if runs := slices.Concat(typed["run"], typed["target"]); len(runs) > 0 {
		_ = a.withRun(runs[0], func(_ *engine.Engine, run *state.Run) error {
			plan = &run.Spec.Plan
			return nil
		})
	} else if paths := slices.Concat(typed["file"], typed["plan"]); len(paths) > 0 {
		if project, err := a.project(eval.Overrides{}); err == nil {
			plan, _ = a.plan(project, paths[0], typed["key=value"])
		}
	}
	var names []string
	for _, phase := range orZero(plan).Phases {
		names = append(names, phase.ID)
	}
	return names
}
