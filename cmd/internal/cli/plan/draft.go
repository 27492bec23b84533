package plan

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/skills"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/action/draft"
	"phax.dev/phax/exec/fault"
)

type DraftCmd struct {
	Goal             []string `arg:"" help:"What the plan is to achieve."`
	Out              string   `short:"o" placeholder:"FILE" help:"Where to write the plan, instead of plans/NAME.cue."`
	Model            string   `default:"opus" help:"The model that drafts."`
	Effort           string   `default:"high" help:"Its effort level."`
	ProviderPriority []string `placeholder:"LIST" help:"The providers to try, instead of the configured order."`
	Security         string   `placeholder:"MODE" help:"The security profile, instead of the configured one."`
	JSON             bool     `help:"Print JSON."`
}

func (DraftCmd) Help() string {
	return `The agent can read your checkout and change nothing. Its draft is vetted, and the errors go
back to it until the plan is valid. No file is overwritten, and the plan is not run.`
}

type draftResult struct {
	Path    string  `json:"path"`
	Name    string  `json:"name"`
	Phases  int     `json:"phases"`
	Calls   int     `json:"calls"`
	CostUSD float64 `json:"costUSD"`
}

func (c DraftCmd) Run(env *cli.Env) error {
	goal := strings.TrimSpace(strings.Join(c.Goal, " "))
	if goal == "" {
		return fault.New(fault.Invalid, "the goal is empty").Then(`phax plan "what you want done"`)
	}
	if _, err := os.Lstat(c.Out); c.Out != "" && (err == nil || filepath.Ext(c.Out) != ".cue") {
		return fault.New(fault.Invalid, "--out must name a new file that ends in .cue, which %s does not", c.Out).
			Then("phax plan --help")
	}
	p, routing, err := env.RoutedProject(eval.Overrides{Security: c.Security})
	if err != nil {
		return err
	}
	drafter := draft.Drafter{
		Project:  p,
		Routing:  routing,
		Choice:   dag.Choice{Model: c.Model, Effort: c.Effort},
		Priority: c.ProviderPriority,
		Guide:    skills.Planning(),
		Notify:   env.Note,
		OnUpdate: env.NoteUpdate,
		OnRetry:  env.NoteRetry,
	}
	drafted, draftErr := drafter.Draft(env.Ctx, goal)
	if drafted.Text == "" {
		return draftErr
	}
	path, err := drafted.Save(p.Root, c.Out)
	if err != nil {
		// It has been paid for, so it must not be lost.
		env.Printf("%s", drafted.Text)
		return errors.Join(draftErr, err)
	}
	if draftErr != nil {
		return unfinishedDraft(env, diag.Short(path), draftErr)
	}
	return c.print(env, diag.Short(path), drafted)
}

func unfinishedDraft(env *cli.Env, path string, err error) error {
	env.Notef("The last draft is in %s.", path)
	if stop := fault.From(err); stop.Kind != fault.Interrupted {
		return stop.Then("edit it, then phax vet %s", dag.Quote(path))
	}
	return err
}

func (c DraftCmd) print(env *cli.Env, path string, drafted draft.Draft) error {
	plan := drafted.Plan
	if c.JSON {
		return cli.PrintJSON(env, draftResult{path, plan.Name, len(plan.Phases), drafted.Calls, drafted.CostUSD})
	}
	env.Printf("%s\n", path)
	for _, phase := range plan.Phases {
		if len(phase.Needs) == 0 {
			env.Notef("  %s", phase.ID)
		} else {
			env.Notef("  %s, after %s", phase.ID, strings.Join(phase.Needs, ", "))
		}
	}
	env.Notef("Drafted for $%.2f. Read it before you run it.\nNext: phax run %s", drafted.CostUSD, dag.Quote(path))
	return nil
}
