package main

import (
	"os"
	"sync"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/git"
	"phax.dev/phax/exec/state"
)

// repo opens the repository that phax was started in.
func (a *app) repo() (*git.Repo, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	return git.Open(a.ctx, dir)
}

// engine returns the engine for commands that work on stored runs. It reads the
// project's config only if it comes to need the routing. The caller must Close it.
func (a *app) engine() (*engine.Engine, error) {
	repo, err := a.repo()
	if err != nil {
		return nil, err
	}
	return a.engineFor(repo, eval.Home(repo.Root), func() (dag.Routing, error) {
		project, err := a.project(eval.Overrides{})
		if err != nil {
			return dag.Routing{}, err
		}
		return project.Routing()
	}), nil
}

func (a *app) engineFor(repo *git.Repo, home string, routing func() (dag.Routing, error)) *engine.Engine {
	e := engine.New(repo, home, routing)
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
