package main

import (
	"errors"
	"os"
	"sync"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

// repo opens the repository that phax was started in.
func (a *app) repo() (*git.Repo, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	return git.Open(a.ctx, dir)
}

// engine returns the engine for commands that work on stored runs. Of the
// project's config it needs only state.root. The caller must Close it.
func (a *app) engine() (*engine.Engine, error) {
	repo, err := a.repo()
	if err != nil {
		return nil, err
	}
	home, err := load.Home(a.ctx, repo.Root)
	if err != nil {
		repo.Close()
		return nil, err
	}
	return a.engineFor(repo, home), nil
}

func (a *app) engineFor(repo *git.Repo, home string) *engine.Engine {
	e := engine.New(repo, home, func() (dag.Routing, error) {
		routing, err := load.Routing(a.ctx, repo.Root)
		// The engine may load the routing and then not need it, so the findings are not printed here.
		if found, ok := errors.AsType[diag.List](err); ok {
			err = fault.New(fault.Invalid, "the routing is not valid").Showing(found.Error()).
				Then("mend that, then phax vet")
		}
		return routing, err
	})
	var said sync.Map
	e.Notify = func(message string) {
		if _, again := said.LoadOrStore(message, true); !again {
			a.notef("%s", message)
		}
	}
	return e
}

// withRun calls use with the state of a stored run.
func (a *app) withRun(name string, use func(*engine.Engine, *state.Run) error) error {
	e, err := a.engine()
	if err != nil {
		return err
	}
	defer e.Close()
	run, err := e.Store.Read(name)
	if err != nil {
		return err
	}
	return use(e, run)
}
