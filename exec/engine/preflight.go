package engine

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

var configFiles = []string{"phax.cue", "phax.json", "phax.local.cue", "phax.local.json"}

// ownFiles are phax's plans and configuration, whose edits do not make a checkout dirty.
var ownFiles = slices.Concat(configFiles, []string{"phax.schema.json", "plans/**/*.{cue,md}", "docs/plans"})

// checkClean refuses a checkout with changes, which a run from its last commit would not see.
func (e *Engine) checkClean(spec *state.Spec, allowDirty bool) error {
	if allowDirty {
		return nil
	}
	dirty, err := e.Repo.Dirty()
	if err != nil {
		return err
	}
	home, _ := filepath.Rel(e.Repo.Root, spec.Config.Home)
	dirty = slices.DeleteFunc(dirty, func(p string) bool {
		return dag.MatchAny(ownFiles, p) || p == spec.Plan.Path || slices.Contains(spec.Plan.Sources, p) ||
			dag.MatchAny(spec.Config.Copy, p) || dag.Match(home, p)
	})
	if len(dirty) == 0 {
		return nil
	}
	return fault.New(fault.UnsafeGit, "the checkout has uncommitted changes, which the run would not see: commit or stash them, or start from HEAD all the same").
		Showing(listPaths(dirty)).Then("%s --allow-dirty", spec.Command)
}

func listPaths(paths []string) string { return strings.Join(fault.FirstFew(paths), "\n") }

// CheckStart makes the checks that need no phases, for a request whose phases a model has yet to find.
func (e *Engine) CheckStart(ctx context.Context, req Request) error {
	spec, _, err := e.layOut(req, state.New())
	if err != nil {
		return err
	}
	if err := e.Repo.CheckIdentity(ctx); err != nil {
		return err
	}
	// A script of the repository may be the work of a phase.
	if err := e.checkPrograms(ctx, spec, slices.DeleteFunc(sharedCommands(spec), runsScript)); err != nil {
		return err
	}
	if err := e.checkSandbox(ctx, spec.Config); err != nil {
		return err
	}
	return e.checkClean(spec, req.AllowDirty)
}

// preflight checks that the nodes that are not cached can be done on this machine.
func (e *Engine) preflight(ctx context.Context, maker *jobMaker, forecasts []Forecast) error {
	forecasts = slices.DeleteFunc(slices.Clone(forecasts), func(f Forecast) bool { return f.Outcome == state.Cached })
	if len(forecasts) == 0 {
		return nil
	}
	var identityErr error
	var identity conc.WaitGroup
	identity.Go(func() { identityErr = e.Repo.CheckIdentity(ctx) })
	err := e.checkTools(ctx, maker, forecasts)
	identity.Wait()
	return cmp.Or(identityErr, err)
}

func (e *Engine) checkTools(ctx context.Context, maker *jobMaker, forecasts []Forecast) error {
	spec := maker.spec
	local := spec.Config.Executor.Kind != dag.Temporal
	commands := sharedCommands(spec)
	for _, f := range forecasts {
		if p := maker.phase(f.ID); local {
			commands = append(append(commands, p.Run), commandsOf(p.Gates)...)
		}
	}
	if err := e.checkPrograms(ctx, spec, commands); err != nil {
		return err
	}
	if err := e.checkSandbox(ctx, spec.Config); err != nil {
		return err
	}
	if _, missing := e.Runner.Copies(spec.Config.Copy); len(missing) > 0 {
		e.Notify("warning: copy names what this checkout lacks: " + strings.Join(missing, ", "))
	}
	return e.checkRoutes(ctx, maker, forecasts, local)
}

// checkSandbox tries the sandbox, and says which strength is in force.
func (e *Engine) checkSandbox(ctx context.Context, config dag.Config) error {
	enforced, err := sandbox.Check(ctx, e.Runner.Policy(config))
	if err != nil {
		return err
	}
	if enforced.Mode == dag.Unsafe {
		e.Notify("warning: security is " + enforced.String())
	} else {
		e.Notify("security: " + enforced.String())
	}
	if dropped := config.Security.Dropped; len(dropped) > 0 {
		e.Notify("--security dropped the project's grants: " + strings.Join(dropped, ", ") + "; to keep one, put it in ~/.phax/config.cue")
	}
	return nil
}

func (e *Engine) checkRoutes(ctx context.Context, maker *jobMaker, forecasts []Forecast, local bool) error {
	type request struct {
		choice, escalate dag.Choice
		budgeted         bool
	}
	asked := map[request]bool{}
	for _, f := range forecasts {
		p := maker.phase(f.ID)
		key := request{p.Choice, p.Escalate, p.BudgetUSD > 0}
		if f.Kind != state.AgentPhase || f.Outcome != state.Ran || asked[key] {
			continue
		}
		asked[key] = true
		for _, choice := range []dag.Choice{p.Choice, p.Escalate} {
			routes, err := e.routes(maker.spec, p, choice)
			if err != nil {
				return fmt.Errorf("phase %s: %w", p.ID, err)
			}
			login := ""
			if local {
				if login, err = e.Runner.Preflight(ctx, routes[0], maker.spec.Config); err != nil {
					return err
				}
			}
			e.announce(routes[0], login)
		}
	}
	return nil
}

// announce says how a route differs from what was asked for and, if it is known, which login pays.
func (e *Engine) announce(route providers.Route, login string) {
	for _, skipped := range route.Skipped {
		e.Notify("skipped " + skipped)
	}
	if route.Warning != "" {
		e.Notify("warning: " + route.Warning)
	}
	if login != "" {
		e.Notify(route.Provider + ": " + login)
	}
}
