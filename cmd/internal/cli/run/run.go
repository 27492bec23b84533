// Package run holds the commands that start and steer runs.
package run

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/action/planset"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/store"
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
	Restore    string `help:"Go back to the work that had passed at this time, and call off what was forced or reset since." placeholder:"TIME"`
}

// restoreTime returns the time that --restore names, which is zero without the flag.
func (c *Cmd) restoreTime() (time.Time, error) {
	if c.Restore == "" {
		return time.Time{}, nil
	}
	if c.DryRun || c.Refresh {
		return time.Time{}, fault.New(fault.Invalid, "--restore goes with neither --dry-run nor --refresh").
			Then("phax run --help")
	}
	when, ok := store.ParseStamp(c.Restore)
	if !ok {
		const malformed = "--restore takes a time in UTC as phax prints it, such as 20260131-235900, not %q"
		return when, fault.New(fault.Invalid, malformed, c.Restore).Then("phax run --help")
	}
	return when, nil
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
	plans, err := c.compile(env, paths, name)
	if err != nil {
		return err
	}
	defer plans.engine.Close()
	return dryRun(env, plans, c.JSON)
}

func (c *Cmd) start(env *cli.Env, paths []string, name string) error {
	var extractions []providers.Usage
	for _, path := range paths {
		used, err := c.extract(env, path, name)
		if err != nil {
			return err
		}
		extractions = append(extractions, used)
	}
	plans, err := c.compile(env, paths, name)
	if err != nil {
		return err
	}
	defer plans.engine.Close()
	for _, req := range plans.requests {
		if err := plans.checkApproval(env, &req.Spec.Plan); err != nil {
			return err
		}
	}
	var runs []*engine.Driver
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

func (c *Cmd) compile(env *cli.Env, paths []string, name string) (*compiled, error) {
	restore, err := c.restoreTime()
	if err != nil {
		return nil, err
	}
	plans, err := compilation{
		paths:        paths,
		name:         name,
		compileFlags: c.compileFlags,
		driveFlags:   c.driveFlags,
		forecast:     c.DryRun,
	}.compile(env)
	if err != nil {
		return nil, err
	}
	pathOf := map[string]string{}
	for i, tags := range planset.ShareTags(paths, c.Tags) {
		req := &plans.requests[i]
		req.AllowDirty = c.AllowDirty
		req.Restore = restore
		req.Spec.Only = c.Only
		req.Spec.Command = c.again(paths[i], name, tags)
		if other, taken := pathOf[req.Spec.Name]; taken {
			plans.engine.Close()
			const namesakes = "%s and %s are both named %s, and would share a branch"
			return nil, fault.New(fault.Invalid, namesakes, other, paths[i], req.Spec.Name)
		}
		pathOf[req.Spec.Name] = paths[i]
	}
	return plans, nil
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
	addIfSet := func(flag, value string) {
		if value != "" {
			argv = append(argv, flag, value)
		}
	}
	addIfSet("--base", c.Base)
	addIfSet("--only", c.Only)
	addIfSet("--security", c.Security)
	addIfSet("--executor", c.Executor)
	addIfSet("--provider-priority", strings.Join(c.ProviderPriority, ","))
	if c.Budget != nil {
		argv = append(argv, "--budget", strconv.FormatFloat(*c.Budget, 'f', -1, 64))
	}
	if c.AllowDirty {
		argv = append(argv, "--allow-dirty")
	}
	return dag.Command{Argv: argv}.String()
}
