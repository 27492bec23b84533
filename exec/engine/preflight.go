package engine

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/git"
	"phax.dev/phax/exec/proc"
	"phax.dev/phax/exec/sandbox"
	"phax.dev/phax/exec/state"
)

// ownFiles are phax's plans and configuration, whose edits do not make a checkout dirty.
var ownFiles = []string{"phax.cue", "phax.json", "phax.local.cue", "phax.local.json", "phax.schema.json", "plans/**/*.{cue,md}", "docs/plans"}

// checkClean refuses a checkout with changes, which a run from its last commit would not see.
func (e *Engine) checkClean(spec *state.Spec) error {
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

func listPaths(paths []string) string {
	const most = 10
	if len(paths) > most {
		paths = append(paths[:most:most], fmt.Sprintf("and %d more", len(paths)-most))
	}
	return strings.Join(paths, "\n")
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
	if err := e.checkFilters(ctx, spec); err != nil {
		return err
	}
	local := spec.Config.Executor.Kind != dag.Temporal
	commands := slices.Concat(spec.Config.Commands.Setup, spec.Config.Commands.Lock, commandsOf(spec.Plan.Gates))
	for _, f := range forecasts {
		if p := maker.phase(f.ID); local {
			commands = append(append(commands, p.Run), commandsOf(p.Gates)...)
		}
	}
	if err := e.checkPrograms(ctx, spec, commands); err != nil {
		return err
	}
	if err := sandbox.Check(ctx, e.Runner.Policy(spec.Config.Security, "", "")); err != nil {
		return err
	}
	if spec.Config.Security.Mode == dag.Unsafe {
		e.Notify("warning: security is unsafe: agents and gates can do anything that you can")
	}
	if _, missing := e.Runner.Copies(spec.Config.Copy); len(missing) > 0 {
		e.Notify("warning: copy names what this checkout lacks: " + strings.Join(missing, ", "))
	}
	return e.checkRoutes(ctx, maker, forecasts, local)
}

// commandsOf returns the gates' commands, with a program's path made relative to the repository's root.
func commandsOf(gates []dag.Gate) []dag.Command {
	commands := make([]dag.Command, len(gates))
	for i, g := range gates {
		commands[i] = g.Command
		if program := g.Command.Argv[0]; g.Dir != "" && strings.Contains(program, "/") && !filepath.IsAbs(program) {
			commands[i].Argv = slices.Concat([]string{"./" + path.Join(g.Dir, program)}, g.Command.Argv[1:])
		}
	}
	return commands
}

func (e *Engine) checkRoutes(ctx context.Context, maker *jobMaker, forecasts []Forecast, local bool) error {
	type request struct {
		choice, escalate dag.Choice
		budgeted         bool
	}
	asked, said := map[request]bool{}, map[string]bool{}
	say := func(message string) {
		if !said[message] {
			said[message] = true
			e.Notify(message)
		}
	}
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
			first := routes[0]
			for _, skipped := range first.Skipped {
				say("skipped " + skipped)
			}
			if first.Warning != "" {
				say("warning: " + first.Warning)
			}
			if !local {
				continue
			}
			login, err := e.Runner.Preflight(ctx, first, maker.spec.Config.Security)
			if err != nil {
				return err
			}
			say(first.Provider + ": " + login)
		}
	}
	return nil
}

func (e *Engine) checkPrograms(ctx context.Context, spec *state.Spec, commands []dag.Command) error {
	env, seen := proc.Environ(), map[string]bool{}
	for _, c := range commands {
		if len(c.Argv) == 0 || seen[c.Argv[0]] {
			continue
		}
		program := c.Argv[0]
		seen[program] = true
		if strings.Contains(program, "/") && !filepath.IsAbs(program) {
			if err := e.checkScript(ctx, spec, path.Clean(program), commands); err != nil {
				return err
			}
			// A command that sets PATH may mean a folder that setup has yet to make.
		} else if _, err := proc.LookPath(program, e.Repo.Root, env); err != nil && !slices.Contains(c.EnvNames(), "PATH") {
			return fault.New(fault.Preflight, "`%s` needs the program %s, which is not on PATH: install it", c, program).Then("%s", spec.Command)
		}
	}
	return nil
}

// checkScript refuses a program in the repository that is not there, and that nothing is known to make.
func (e *Engine) checkScript(ctx context.Context, spec *state.Spec, script string, commands []dag.Command) error {
	if tracked, err := e.Repo.Read(spec.Base + ":" + script); err != nil || tracked.ID != "" || !filepath.IsLocal(script) {
		return err
	}
	mentions := func(c dag.Command) bool {
		return len(c.Argv) > 0 && slices.ContainsFunc(c.Argv[1:], func(arg string) bool { return strings.Contains(arg, strings.Split(script, "/")[0]) })
	}
	plans := func(p dag.Phase) bool { return dag.MatchAny(p.Files.All(), script) }
	if dag.MatchAny(spec.Config.Copy, script) || slices.ContainsFunc(commands, mentions) || slices.ContainsFunc(spec.Plan.Phases, plans) {
		return nil
	}
	if ignored, err := e.Repo.IgnoredBy(ctx, git.ID(spec.Base), []string{script}); err != nil || ignored[script] {
		return err
	}
	return fault.New(fault.Preflight, "the program %s is not in the base commit: commit it, or list it in the files of the phase that creates it", script).
		Then("%s", spec.Command)
}

// checkFilters refuses a repository whose files need a filter, such as LFS, that is not installed.
func (e *Engine) checkFilters(ctx context.Context, spec *state.Spec) error {
	config, err := e.Repo.Config()
	if err != nil {
		return err
	}
	for _, s := range config {
		filter, isRequirement := strings.CutSuffix(s.Key, ".required")
		name, isFilter := strings.CutPrefix(filter, "filter.")
		if !isRequirement || !isFilter || !config.Bool(s.Key) {
			continue
		}
		program, _, _ := strings.Cut(cmp.Or(config.Get(filter+".process"), config.Get(filter+".smudge"), config.Get(filter+".clean")), " ")
		if _, err := proc.LookPath(strings.Trim(program, `"'`), e.Repo.Root, proc.Environ()); err == nil {
			continue
		}
		if _, err := e.Repo.Run(ctx, "grep", "-q", "-F", "-e", "filter="+name, spec.Base, "--", ":(glob)**/.gitattributes"); err == nil {
			return fault.New(fault.Preflight, "the repository needs the git filter %s, whose program %s is not on PATH: install it", name, program).Then("%s", spec.Command)
		}
	}
	return nil
}
