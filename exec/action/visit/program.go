package visit

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"syscall"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/providers"
)

// Program is run for the person at the terminal, outside the sandbox.
type Program struct {
	Argv []string
	Env  []string
	// Root is the checkout. The program is looked for from there, so that nothing in a worktree can stand in for it.
	Root string
	// Dir is where it runs.
	Dir string
}

// Shell returns the person's shell in dir.
func Shell(root, dir string) Program {
	return Program{Argv: []string{cmp.Or(os.Getenv("SHELL"), "sh")}, Env: proc.Environ(), Root: root, Dir: dir}
}

// Opener returns the program with which this system opens dir.
func Opener(root, dir string) Program {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	return Program{Argv: []string{opener, dir}, Env: proc.Environ(), Root: root, Dir: dir}
}

// NewSession returns an agent's CLI in the checkout, with first as the person's first message.
func NewSession(route providers.Route, root, first string) Program {
	argv, env := agent.Interactive(route, providers.Session{}, root, root, first)
	return Program{Argv: argv, Env: env, Root: root, Dir: root}
}

// Program returns the agent's CLI in the place's session, with first as the person's first message, if set.
func (p Place) Program(routing dag.Routing, root, first string) (Program, error) {
	s := p.Session
	provider, ok := routing.Providers[s.Provider]
	if !ok {
		const unknown = "the session is with the provider %q, which is not set up here"
		return Program{}, fault.New(fault.Preflight, unknown, s.Provider).Then("phax agent models")
	}
	route := providers.Route{Provider: s.Provider, Model: s.Model, Effort: s.Effort, CLI: provider.CLI}
	argv, env := agent.Interactive(route, providers.Session{ID: s.ID}, root, p.Dir, first)
	return Program{Argv: argv, Env: env, Root: root, Dir: p.Dir}, nil
}

// Run hands the terminal to the program until it ends. One that a signal has ended has the exit code 1.
func (p Program) Run(stdin, stdout, stderr *os.File) (exitCode int, err error) {
	path, err := proc.LookPath(p.Argv[0], p.Root, p.Env)
	if err != nil {
		return 0, fault.New(fault.Preflight, "the program %s is not on PATH", p.Argv[0]).
			Then("install it, or go there yourself: cd %s", dag.Quote(p.Dir))
	}
	cmd := exec.Command(path, p.Argv[1:]...)
	cmd.Dir = p.Dir
	cmd.Env = append(slices.Clip(p.Env), "PWD="+p.Dir)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr

	// The terminal gives it Ctrl-C itself. What is sent to phax alone is passed on.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGHUP)
	defer close(signals)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s)
		}
	}()
	err = cmd.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return max(1, exit.ExitCode()), nil
	}
	return 0, err
}
