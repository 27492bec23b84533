package setup

import (
	"fmt"
	"slices"

	"github.com/alecthomas/kong"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/complete"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
)

type CompletionsCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"The shell."`
}

// Help is called by kong.
func (c *CompletionsCmd) Help() string {
	return `Add one line to the shell's start-up file:

	bash  eval "$(phax completions bash)"
	zsh   eval "$(phax completions zsh)"    (after compinit)
	fish  phax completions fish | source`
}

func (c *CompletionsCmd) Run(env *cli.Env) error {
	script, err := complete.Script(c.Shell)
	if err == nil {
		_, err = env.Stdout.Write(script)
	}
	return err
}

// CompleteWordCmd is what those scripts call.
type CompleteWordCmd struct {
	Words []string `arg:"" optional:"" help:"The words after phax, up to the one to complete."`
}

// Grammar returns the model of every command. The parser of one command line knows only the command that it names.
type Grammar func() *kong.Application

func (c *CompleteWordCmd) Run(env *cli.Env, grammar Grammar) error {
	values := func(placeholder string, typed complete.Typed) []string { return completeValue(env, placeholder, typed) }
	for _, candidate := range complete.Candidates(grammar(), c.Words, values) {
		if _, err := fmt.Fprintln(env.Stdout, term.Text(candidate)); err != nil {
			return err
		}
	}
	return nil
}

// completeValue goes by a value's placeholder, so a new command needs no code to be completed.
func completeValue(env *cli.Env, placeholder string, typed complete.Typed) []string {
	switch placeholder {
	case "run":
		return runNames(env)
	case "target", "other":
		return append(runNames(env), complete.Files)
	case "phase":
		return phaseNames(env, typed)
	case "mode", "profile":
		return []string{string(dag.Secure), string(dag.Isolated), string(dag.Unsafe)}
	case "plan", "plans", "file", "files", "path", "dir":
		return []string{complete.Files}
	}
	return nil
}

func runNames(env *cli.Env) []string {
	e, err := env.Engine()
	if err != nil {
		return nil
	}
	defer e.Close()
	return e.Store.Names()
}

// phaseNames returns the phases of the run or the plan that the line names, and none if it cannot be read.
func phaseNames(env *cli.Env, typed complete.Typed) []string {
	plan := namedPlan(env, typed)
	if plan == nil {
		return nil
	}
	var names []string
	for _, phase := range plan.Phases {
		names = append(names, phase.ID)
	}
	return names
}

func namedPlan(env *cli.Env, typed complete.Typed) (plan *dag.Plan) {
	if runs := slices.Concat(typed["run"], typed["target"]); len(runs) > 0 {
		_ = env.WithRun(runs[0], func(_ *engine.Engine, run *state.Run) error {
			plan = &run.Spec.Plan
			return nil
		})
		return plan
	}
	paths := slices.Concat(typed["file"], typed["plan"])
	if len(paths) == 0 {
		return nil
	}
	project, err := env.Project(eval.Overrides{})
	if err != nil {
		return nil
	}
	plan, _ = env.Plan(project, paths[0], typed["key=value"])
	return plan
}
