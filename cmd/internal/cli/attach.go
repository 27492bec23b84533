package cli

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/review"
	"phax.dev/phax/providers"
)

// Join hands the terminal to an agent's CLI in dir, with first as the person's first message, if set.
func (env *Env) Join(root string, s review.Session, dir, first string) error {
	routing, err := env.Routing(BareProject())
	if err != nil {
		return err
	}
	provider, ok := routing.Providers[s.Provider]
	if !ok {
		return fault.New(fault.Preflight, "the session is with the provider %q, which is not set up here", s.Provider).Then("phax agent models")
	}
	route := providers.Route{Provider: s.Provider, Model: s.Model, Effort: s.Effort, CLI: provider.CLI}
	argv, environ := agent.Interactive(route, providers.Session{ID: s.ID}, root, dir, first)
	env.Notef("Opening %s in %s, under its own settings and outside phax's sandbox.", s.Provider, dir)
	return env.Attach(root, dir, environ, argv...)
}

// Attach runs a program for the person at the terminal, and ends phax as it ends.
// It is looked for from root, so that nothing in a worktree can stand in for it.
func (env *Env) Attach(root, dir string, environ []string, argv ...string) error {
	program, err := proc.LookPath(argv[0], root, environ)
	if err != nil {
		return fault.New(fault.Preflight, "the program %s is not on PATH", argv[0]).Then("install it, or go there yourself: cd %s", dag.Quote(dir))
	}
	cmd := exec.Command(program, argv[1:]...)
	cmd.Dir, cmd.Env = dir, append(slices.Clip(environ), "PWD="+dir)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, env.Stdout, env.Stderr
	// The terminal gives it Ctrl-C itself. What is sent to phax alone is passed on.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGHUP)
	defer close(signals)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s)
		}
	}()
	err = cmd.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return Reported(max(1, exit.ExitCode()))
	}
	return err
}
