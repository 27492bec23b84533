// Package engine drives runs: it checks that one can start, feeds its nodes to the
// scheduler as the state machine asks, and gives the result to its branch.
package engine

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/runner"
	"phax.dev/phax/exec/sched"
	"phax.dev/phax/exec/work"
	"phax.dev/phax/providers"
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
	tidying   conc.WaitGroup
	// going counts the runs that are being driven and do not wait for a person.
	going atomic.Int32
}

// New returns an engine that keeps its state under home. It calls routing only if an agent may be needed.
func New(repo *git.Repo, home string, routing func() (dag.Routing, error)) *Engine {
	e := &Engine{
		Repo: repo, Store: store.New(home, repo.Common), Runner: runner.New(repo, home),
		Notify: func(string) {}, routing: sync.OnceValues(routing),
	}
	e.Runner.Later = e.tidying.Go
	e.Runner.Pool().Notify = func(message string) { e.Notify(message) }
	return e
}

// Close releases the worktrees and ends the git processes.
func (e *Engine) Close() {
	if e.scheduler != nil {
		e.scheduler.Wait()
	}
	e.tidying.Wait()
	e.Runner.Close()
	e.Repo.Close()
}

// Request asks for a plan to be run.
type Request struct {
	// Spec needs no base: Rev names that, and defaults to HEAD.
	Spec state.Spec
	Rev  string
	// Force lists the phases whose earlier work is not to be used; Refresh means all.
	Force      []string
	Refresh    bool
	AllowDirty bool
	// Extraction is what a model has used to find the plan's phases.
	Extraction providers.Usage
}

// layOut completes a request's spec, and returns it with its graph. earlier is
// the run of the same name that came before, or a new one.
func (e *Engine) layOut(req Request, earlier *state.Run) (*state.Spec, []state.Vertex, error) {
	spec := req.Spec
	var ids []string
	for _, p := range spec.Plan.Phases {
		ids = append(ids, p.ID)
	}
	for _, id := range append([]string{spec.Only}, req.Force...) {
		if id != "" && !slices.Contains(ids, id) {
			return nil, nil, store.Unknown("phase", id, ids).Then("phax graph %s", dag.Quote(spec.Plan.Path))
		}
	}
	base, err := e.Repo.ReadCommit(cmp.Or(req.Rev, "HEAD"))
	switch {
	case err != nil:
		return nil, nil, err
	case base.ID == "" && req.Rev != "":
		return nil, nil, fault.New(fault.Invalid, "--base %s names no commit", req.Rev).Then("git log --oneline")
	case base.ID == "":
		return nil, nil, fault.New(fault.UnsafeGit, "the repository has no commit to start from").Then(`git add -A && git commit -m "First commit"`)
	}
	spec.Base, spec.BaseTree, spec.BaseBranch = string(base.ID), string(base.Tree), e.Repo.Branch(req.Rev)
	if err := e.protectHooks(&spec.Config); err != nil {
		return nil, nil, err
	}

	graph, token := state.Graph(&spec.Plan, spec.Only), newToken()
	// What people have decided, or asked to be done again, still holds.
	decided := map[string]state.Vertex{}
	for _, v := range earlier.Decided() {
		decided[v.ID] = v
	}
	for i := range graph {
		v := &graph[i]
		v.Approved, v.Question, v.Force = decided[v.ID].Approved, decided[v.ID].Question, decided[v.ID].Force
		if req.Refresh || slices.Contains(req.Force, v.ID) {
			v.Force = token
		}
	}
	return &spec, graph, nil
}

// protectHooks adds the folder of the user's git hooks, if the repository holds it, to what is protected.
func (e *Engine) protectHooks(config *dag.Config) error {
	settings, err := e.Repo.Config()
	hooks := strings.TrimPrefix(settings.Get("core.hookspath"), e.Repo.Root+"/")
	// Husky points git at a generated folder, whose scripts run those in the folder above.
	if hooks = strings.TrimSuffix(path.Clean(hooks), "/_"); hooks != "." && filepath.IsLocal(hooks) {
		config.Protect = append(slices.Clip(config.Protect), hooks)
	}
	return err
}

func newToken() string { return store.Stamp(time.Now()) }
