package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
)

type runCmd struct {
	Plans []string `arg:"" optional:"" name:"plan" help:"The plans to run, each to its own branch. With --plan, the run's name instead."`
	Plan  string   `help:"The plan to run." placeholder:"FILE"`
	compileFlags
	driveFlags
	Only       string `help:"Run one phase and its needs, and leave the branch alone." placeholder:"PHASE"`
	DryRun     bool   `help:"Say what would run and why, and change nothing."`
	AllowDirty bool   `help:"Start from HEAD although the checkout has changes."`
}

func (c *runCmd) Run(a *app) error {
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
			return a.explain(err)
		}
	}
	purpose := toRun
	if c.DryRun {
		purpose = toForecast
	}
	e, requests, err := a.compile(purpose, paths, name, c.compileFlags, c.driveFlags)
	if err != nil {
		return err
	}
	defer e.Close()
	for i, tags := range shareTags(paths, c.Tags) {
		req := &requests[i]
		req.Spec.Only, req.AllowDirty = c.Only, c.AllowDirty
		req.Spec.Command = c.again(paths[i], name, tags)
		if j := slices.IndexFunc(requests[:i], func(r engine.Request) bool { return r.Spec.Name == req.Spec.Name }); j >= 0 {
			return fault.New(fault.Invalid, "%s and %s are both named %s, and would share a branch", paths[j], paths[i], req.Spec.Name)
		}
	}
	if c.DryRun {
		return a.dryRun(e, requests, c.JSON)
	}
	var runs []*engine.Run
	for _, req := range requests {
		run, err := e.Prepare(a.ctx, req)
		if err != nil {
			return err
		}
		defer run.Close()
		runs = append(runs, run)
	}
	return a.drive(e, runs, c.JSON)
}

// again returns the command that compiles and runs one plan the same way, without forcing anything.
func (c *runCmd) again(path, name string, tags []string) string {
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
