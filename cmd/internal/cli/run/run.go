// Package run holds the commands that start and steer runs.
package run

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	plancmd "phax.dev/phax/cmd/internal/cli/plan"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

type Cmd struct {
	Plans []string `arg:"" optional:"" name:"plan" help:"The plans to run, each to its own branch. With --plan, the run's name instead."`
	Plan  string   `help:"The plan to run." placeholder:"FILE"`
	compileFlags
	driveFlags
	Only       string `help:"Run one phase and its needs, and leave the branch alone." placeholder:"PHASE"`
	DryRun     bool   `help:"Say what would run and why, and change nothing."`
	AllowDirty bool   `help:"Start from HEAD although the checkout has changes."`
}

func (c *Cmd) Run(env *cli.Env) error {
	paths, name := c.Plans, ""
	switch {
	case c.Plan != "" && len(paths) > 1:
		return fault.New(fault.Invalid, "with --plan, the only argument is the run's name").Then("phax run --help")
	case c.Plan != "":
		paths, name = []string{c.Plan}, cmp.Or(c.Plans...)
	case len(paths) == 0:
		return fault.New(fault.Invalid, "name the plan to run").Then("phax run plans/NAME.cue")
	}
	if name != "" {
		if err := eval.CheckName(name); err != nil {
			return env.Explain(err)
		}
	}
	if c.DryRun {
		return c.forecast(env, paths, name)
	}
	return c.start(env, paths, name)
}

func (c *Cmd) forecast(env *cli.Env, paths []string, name string) error {
	plans, err := c.compile(env, toForecast, paths, name)
	if err != nil {
		return err
	}
	defer plans.engine.Close()
	return dryRun(env, plans, c.JSON)
}

func (c *Cmd) start(env *cli.Env, paths []string, name string) error {
	extractions, err := c.extract(env, paths, name)
	if err != nil {
		return err
	}
	plans, err := c.compile(env, toRun, paths, name)
	if err != nil {
		return err
	}
	defer plans.engine.Close()
	for _, req := range plans.requests {
		if err := plancmd.CheckApproval(env, plans.project, &req.Spec.Plan); err != nil {
			return err
		}
	}
	var runs []*engine.Run
	for i, req := range plans.requests {
		req.Extraction = extractions[i]
		run, err := plans.engine.Prepare(env.Ctx, req)
		if err != nil {
			return err
		}
		defer run.Close()
		runs = append(runs, run)
	}
	return drive(env, plans.engine, runs, c.JSON)
}

func (c *Cmd) compile(env *cli.Env, purpose intent, paths []string, name string) (*compiled, error) {
	plans, err := compilePlans(env, purpose, paths, name, c.compileFlags, c.driveFlags)
	if err != nil {
		return nil, err
	}
	for i, tags := range cli.ShareTags(paths, c.Tags) {
		req := &plans.requests[i]
		req.Spec.Only, req.AllowDirty = c.Only, c.AllowDirty
		req.Spec.Command = c.again(paths[i], name, tags)
		namesake := slices.IndexFunc(plans.requests[:i], func(r engine.Request) bool { return r.Spec.Name == req.Spec.Name })
		if namesake >= 0 {
			plans.engine.Close()
			return nil, fault.New(fault.Invalid, "%s and %s are both named %s, and would share a branch",
				paths[namesake], paths[i], req.Spec.Name)
		}
	}
	return plans, nil
}

// extract has a model find the phases of each plan that needs it, and returns what that used for each.
func (c *Cmd) extract(env *cli.Env, paths []string, name string) ([]providers.Usage, error) {
	used := make([]providers.Usage, len(paths))
	for i, path := range paths {
		var err error
		used[i], err = plancmd.ExtractFreeForm(env, plancmd.Extraction{
			Path: path, Refresh: c.Refresh, Overrides: c.overrides(), Priority: c.ProviderPriority, BudgetUSD: cli.OrZero(c.Budget),
			Preflight: func(p *eval.Project) error { return c.checkStart(env, p, path, name) },
		})
		if err != nil {
			return nil, err
		}
	}
	return used, nil
}

// checkStart refuses a run that could not start, whatever its plan's phases turn out to be.
func (c *Cmd) checkStart(env *cli.Env, p *eval.Project, path, name string) error {
	repo, err := env.Repo()
	if err != nil {
		return err
	}
	e := env.EngineFor(repo, p.Config.Home)
	defer e.Close()
	// With several profiles, compiling will ask for one.
	gates, _ := p.Gates("")
	inRepo, _ := filepath.Rel(p.Root, eval.Abs(path))
	spec := state.Spec{Plan: dag.Plan{Path: inRepo, Gates: gates}, Config: p.Config, Command: c.again(path, name, nil)}
	return e.CheckStart(env.Ctx, engine.Request{Spec: spec, Rev: c.Base, AllowDirty: c.AllowDirty})
}

// again returns the command that compiles and runs one plan the same way, without forcing anything.
func (c *Cmd) again(path, name string, tags []string) string {
	argv := []string{"phax", "run", path}
	if name != "" {
		argv = []string{"phax", "run", name, "--plan", path}
	}
	for _, tag := range tags {
		argv = append(argv, "-t", tag)
	}
	for _, flag := range [][2]string{{"--base", c.Base}, {"--only", c.Only}, {"--security", c.Security}, {"--executor", c.Executor}, {"--provider-priority", strings.Join(c.ProviderPriority, ",")}} {
		if flag[1] != "" {
			argv = append(argv, flag[:]...)
		}
	}
	if c.Budget != nil {
		argv = append(argv, "--budget", strconv.FormatFloat(*c.Budget, 'f', -1, 64))
	}
	if c.AllowDirty {
		argv = append(argv, "--allow-dirty")
	}
	return dag.Command{Argv: argv}.String()
}
