package engine

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

// commandsOf returns the gates' commands, with a program's path made relative to the repository's root.
func commandsOf(gates []dag.Gate) []dag.Command {
	commands := make([]dag.Command, len(gates))
	for i, g := range gates {
		commands[i] = g.Command
		if g.Dir != "" && runsScript(g.Command) {
			commands[i].Argv = slices.Concat([]string{"./" + path.Join(g.Dir, g.Command.Argv[0])}, g.Command.Argv[1:])
		}
	}
	return commands
}

// sharedCommands are those that every phase may run.
func sharedCommands(spec *state.Spec) []dag.Command {
	return slices.Concat(spec.Config.Commands.Setup, spec.Config.Commands.Lock, commandsOf(spec.Plan.Gates))
}

// runsScript reports whether a command's program is named by its path in the repository.
func runsScript(c dag.Command) bool {
	return strings.Contains(c.Argv[0], "/") && !filepath.IsAbs(c.Argv[0])
}

// CheckPrograms makes a run's checks of git's filters, and of the programs that setup and the gates name.
// It returns those programs. Only the spec's config, gates and command matter.
func (e *Engine) CheckPrograms(ctx context.Context, unplaced state.Spec) (programs []string, err error) {
	spec, _, err := e.layOut(Request{Spec: unplaced}, state.New())
	if err != nil {
		return nil, err
	}
	commands := sharedCommands(spec)
	for _, c := range commands {
		if !slices.Contains(programs, c.Argv[0]) {
			programs = append(programs, c.Argv[0])
		}
	}
	return programs, e.checkPrograms(ctx, spec, commands)
}

// checkPrograms refuses git filters and commands whose programs are not to be found.
func (e *Engine) checkPrograms(ctx context.Context, spec *state.Spec, commands []dag.Command) error {
	if err := e.checkFilters(ctx, spec); err != nil {
		return err
	}
	env, seen := proc.Environ(), map[string]bool{}
	var missing []dag.Command
	for _, c := range commands {
		if len(c.Argv) == 0 || seen[c.Argv[0]] {
			continue
		}
		program := c.Argv[0]
		seen[program] = true
		if runsScript(c) {
			if err := e.checkScript(ctx, spec, path.Clean(program), commands); err != nil {
				return err
			}
			continue
		}
		// A command that sets PATH may mean a folder that setup has yet to make.
		if _, err := proc.LookPath(program, e.Repo.Root, env); err != nil && !slices.Contains(c.EnvNames(), "PATH") {
			missing = append(missing, c)
		}
	}
	return notOnPath(missing, spec.Command)
}

// notOnPath names all of the programs that are missing, if any is, so that one round of installing does.
func notOnPath(missing []dag.Command, again string) error {
	if len(missing) == 0 {
		return nil
	}
	var others []string
	for _, c := range missing[1:] {
		others = append(others, c.Argv[0]+" is not on PATH either")
	}
	return fault.New(fault.Preflight, "`%s` needs the program %s, which is not on PATH: install it", missing[0], missing[0].Argv[0]).
		Showing(strings.Join(others, "\n")).Then("%s", again)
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
