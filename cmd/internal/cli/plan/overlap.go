package plan

import (
	"fmt"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/overlap"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/lifecycle"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

type OverlapCmd struct {
	Plans  []string `arg:"" help:"The plans to compare."`
	Landed string   `placeholder:"RUN" help:"Instead, say which of them the real changes of this finished run have outdated."`
	cli.TagFlags
	JSON      bool `help:"Print the result as JSON."`
	NoExtract bool `hidden:"" help:"Accepted, as this command never calls a model."`
}

func (OverlapCmd) Help() string {
	return "The prediction rests on the files that the plans name. Plans in one wave share none."
}

// landedReport says what a run's changes mean for plans.
type landedReport struct {
	Run   string   `json:"run"`
	Plans []impact `json:"plans"`
}

type impact struct {
	Path     string   `json:"path"`
	Outdated bool     `json:"outdated"`
	Files    []string `json:"files"`
}

func (c *OverlapCmd) Run(env *cli.Env) error {
	plans, err := env.Plans(cli.BareProject(), c.Plans, c.Tag)
	if err != nil {
		return err
	}
	if c.Landed != "" {
		return c.landed(env, plans)
	}
	report := overlap.Predict(plans)
	if c.JSON {
		return cli.PrintJSON(env, report)
	}
	env.Printf("%s\n", describeOverlap(report))
	for i, wave := range report.Waves {
		env.Printf("wave %d: %s\n", i+1, strings.Join(wave, ", "))
	}
	return nil
}

func (c *OverlapCmd) landed(env *cli.Env, plans []*dag.Plan) error {
	_, changed, err := landedRun(env, c.Landed)
	if err != nil {
		return err
	}
	report := landedReport{Run: c.Landed}
	for _, plan := range plans {
		footprint := overlap.Of(plan)
		files := append([]string{}, footprint.Covered(changed)...)
		report.Plans = append(report.Plans, impact{plan.Path, len(files) > 0, files})
		switch {
		case c.JSON:
		case len(files) > 0:
			env.Printf("%s is outdated: %s changed %s\n", plan.Path, c.Landed, cli.SomeFiles(files))
		case footprint.Empty():
			env.Printf("%s names no files, so nothing can be said of it\n", plan.Path)
		default:
			env.Printf("%s is untouched\n", plan.Path)
		}
	}
	if c.JSON {
		return cli.PrintJSON(env, report)
	}
	return nil
}

// landedRun returns a finished run with the paths that it changed.
func landedRun(env *cli.Env, name string) (run *state.Run, changed []string, err error) {
	err = env.WithRun(name, func(e *engine.Engine, stored *state.Run) error {
		if run = stored; run.Commit == "" {
			return fault.New(fault.Invalid, "run %s has no result yet", name).Then("phax resume %s", name)
		}
		changed, err = lifecycle.Changed(env.Ctx, e.Repo, git.ID(run.Spec.Base), git.ID(run.Commit))
		return err
	})
	return run, changed, err
}

// ShowOverlap says, before several plans run at once, whether their branches may conflict.
func ShowOverlap(env *cli.Env, plans []*dag.Plan) {
	if len(plans) > 1 {
		env.Notef("%s", describeOverlap(overlap.Predict(plans)))
	}
}

func describeOverlap(report overlap.Report) string {
	var lines []string
	for _, c := range report.Conflicts {
		lines = append(lines, fmt.Sprintf("overlap: %s and %s both plan %s", c.Plans[0], c.Plans[1], cli.SomeFiles(c.Files)))
	}
	if len(lines) == 0 {
		lines = append(lines, "no overlap in the planned files")
	}
	for _, path := range report.Unknown {
		lines = append(lines, path+" names no files, so its overlap is unknown")
	}
	return strings.Join(lines, "\n")
}
