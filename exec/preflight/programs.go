package preflight

import (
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

// Programs refuses commands whose programs are not to be found.
func Programs(ctx context.Context, s *Subject) error {
	commands := SharedCommands(s.Spec)
	if s.isLocal() {
		for _, due := range s.Due {
			commands = append(commands, due.Phase.Run)
			commands = append(commands, commandsOf(due.Phase.Gates)...)
		}
	}
	return s.findPrograms(ctx, commands)
}

// installedPrograms is Programs less the repository's own scripts, any of which may be the work of a phase.
func installedPrograms(ctx context.Context, s *Subject) error {
	return s.findPrograms(ctx, slices.DeleteFunc(SharedCommands(s.Spec), runsScript))
}

// SharedCommands are those that every phase may run.
func SharedCommands(spec *state.Spec) []dag.Command {
	return slices.Concat(spec.Config.Commands.Setup, spec.Config.Commands.Lock, commandsOf(spec.Plan.Gates))
}

// commandsOf returns the gates' commands, with a program's path made relative to the repository's root.
func commandsOf(gates []dag.Gate) []dag.Command {
	commands := make([]dag.Command, len(gates))
	for i, g := range gates {
		commands[i] = g.Command
		if g.Dir != "" && runsScript(g.Command) {
			script := "./" + path.Join(g.Dir, g.Command.Argv[0])
			commands[i].Argv = slices.Concat([]string{script}, g.Command.Argv[1:])
		}
	}
	return commands
}

// runsScript reports whether a command's program is named by its path in the repository.
func runsScript(c dag.Command) bool {
	return strings.Contains(c.Argv[0], "/") && !filepath.IsAbs(c.Argv[0])
}

func (s *Subject) findPrograms(ctx context.Context, commands []dag.Command) error {
	seen := map[string]bool{}
	var missing []dag.Command
	for _, c := range commands {
		if len(c.Argv) == 0 || seen[c.Argv[0]] {
			continue
		}
		program := c.Argv[0]
		seen[program] = true
		switch {
		case runsScript(c):
			if err := s.findScript(ctx, path.Clean(program), commands); err != nil {
				return err
			}
		case slices.Contains(c.EnvNames(), "PATH"):
			// Its own PATH may name a folder that setup has yet to make.
		case !s.isInstalled(program):
			missing = append(missing, c)
		}
	}
	return notOnPath(missing, s.Spec.Command)
}

func (s *Subject) isInstalled(program string) bool {
	_, err := proc.LookPath(program, s.Machine.Repo.Root, proc.Environ())
	return err == nil
}

// notOnPath names all of the programs that are missing, if any is, so that one round of installing does.
func notOnPath(missing []dag.Command, again string) error {
	if len(missing) == 0 {
		return nil
	}
	first := missing[0]
	var others []string
	for _, c := range missing[1:] {
		others = append(others, c.Argv[0]+" is not on PATH either")
	}
	const notFound = "`%s` needs the program %s, which is not on PATH: install it"
	return fault.New(fault.Preflight, notFound, first, first.Argv[0]).
		Showing(strings.Join(others, "\n")).
		Then("%s", again)
}

// findScript refuses a program in the repository that is not there, and that nothing is known to make.
func (s *Subject) findScript(ctx context.Context, script string, commands []dag.Command) error {
	repo, spec := s.Machine.Repo, s.Spec
	tracked, err := repo.Read(spec.Base + ":" + script)
	if err != nil || tracked.ID != "" || !filepath.IsLocal(script) || s.mayBeMade(script, commands) {
		return err
	}
	// What git ignores is the output of a build.
	ignored, err := repo.IgnoredBy(ctx, git.ID(spec.Base), []string{script})
	if err != nil || ignored[script] {
		return err
	}
	const absent = "the program %s is not in the base commit: " +
		"commit it, or list it in the files of the phase that creates it"
	return fault.New(fault.Preflight, absent, script).Then("%s", spec.Command)
}

// mayBeMade reports whether script is copied, planned by a phase, or in a folder that a command names.
func (s *Subject) mayBeMade(script string, commands []dag.Command) bool {
	top, _, _ := strings.Cut(script, "/")
	holdsTop := func(arg string) bool { return strings.Contains(arg, top) }
	names := func(c dag.Command) bool { return len(c.Argv) > 0 && slices.ContainsFunc(c.Argv[1:], holdsTop) }
	plans := func(p dag.Phase) bool { return dag.MatchAny(p.Files.All(), script) }
	return dag.MatchAny(s.Spec.Config.Copy, script) ||
		slices.ContainsFunc(commands, names) ||
		slices.ContainsFunc(s.Spec.Plan.Phases, plans)
}
