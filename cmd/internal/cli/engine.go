package cli

import (
	"errors"
	"os"
	"sync"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

// Repo opens the repository that phax was started in.
func (env *Env) Repo() (*git.Repo, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	return git.Open(env.Ctx, dir)
}

// Engine returns the engine for commands that work on stored runs. Of the
// project's config it needs only state.root. The caller must Close it.
func (env *Env) Engine() (*engine.Engine, error) {
	repo, err := env.Repo()
	if err != nil {
		return nil, err
	}
	home, err := load.Home(env.Ctx, repo.Root)
	if err != nil {
		repo.Close()
		return nil, err
	}
	return env.EngineFor(repo, home), nil
}

// EngineFor returns an engine that owns repo, and that prints each of its notes once. The caller must Close it.
func (env *Env) EngineFor(repo *git.Repo, home string) *engine.Engine {
	e := engine.New(repo, home, func() (dag.Routing, error) {
		routing, err := load.Routing(env.Ctx, repo.Root)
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
			env.Note(message)
		}
	}
	return e
}

// WithRun calls use with the state of a stored run.
func (env *Env) WithRun(name string, use func(*engine.Engine, *state.Run) error) error {
	e, err := env.Engine()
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

// WithProject calls use with the configuration as it is now, and an engine for it.
func (env *Env) WithProject(use func(*engine.Engine, *eval.Project) error) error {
	repo, err := env.Repo()
	if err != nil {
		return err
	}
	p, err := env.Project(eval.Overrides{})
	if err != nil {
		return err
	}
	e := env.EngineFor(repo, p.Config.Home)
	defer e.Close()
	return use(e, p)
}
