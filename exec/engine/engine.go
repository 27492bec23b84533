// Package engine drives runs: it checks that one can start, feeds its nodes to the
// scheduler as the state machine asks, and gives the result to its branch.
package engine

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/runner"
	"phax.dev/phax/exec/sched"
	"phax.dev/phax/exec/work"
)

// Executor does jobs, here or elsewhere. It reports progress to emit, and returns the event that ends the job.
type Executor interface {
	Run(ctx context.Context, job *work.Job, emit func(state.Event)) state.Event
}

// Engine runs the plans of one repository. Its runs share its jobs and its worktrees.
type Engine struct {
	Repo   *git.Repo
	Store  store.Store
	Runner *runner.Runner
	// Notify is told what a person should know before or after a run. It may be told the same again.
	Notify func(message string)

	routing   func() (dag.Routing, error)
	limits    limits
	scheduled sync.Once
	scheduler *sched.Scheduler
	// background is work that no node waits for.
	background conc.WaitGroup
	// going counts the runs that are being driven and do not wait for a person.
	going atomic.Int32
}

// New returns an engine that keeps its state under home. It calls routing only if an agent may be needed.
func New(repo *git.Repo, home string, routing func() (dag.Routing, error)) *Engine {
	nodes := runner.New(repo, home)
	e := &Engine{
		Repo:    repo,
		Store:   nodes.Store,
		Runner:  nodes,
		Notify:  func(string) {},
		routing: sync.OnceValues(routing),
	}
	e.Runner.Later = e.background.Go
	e.Runner.Pool().Notify = func(message string) { e.Notify(message) }
	return e
}

// Close releases the worktrees and ends the git processes.
func (e *Engine) Close() {
	if e.scheduler != nil {
		e.scheduler.Wait()
	}
	e.background.Wait()
	e.Runner.Close()
	e.Repo.Close()
}
