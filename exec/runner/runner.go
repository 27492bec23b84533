// Package runner takes one node of a run from its input to its record: worktree,
// agent or command, gates, fixes and commit. It saves its progress in git after each
// step, so that running the same job again, anywhere, goes on from there.
package runner

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/providers"
)

// Runner runs jobs on this machine. It is safe for concurrent use.
type Runner struct {
	// Later does what no dependent has to wait for. By default it does it at once.
	Later func(func())

	repo      *git.Repo
	home      string
	store     store.Store
	pool      *pool.Pool
	gates     gateLocks
	sandboxes sandboxes

	mu sync.Mutex
	// logins holds the providers that have passed their preflight, by provider and mode.
	logins map[[2]string]string
}

// New returns a runner for repo that keeps its state under home.
func New(repo *git.Repo, home string) *Runner {
	s := store.New(home, repo.Common)
	return &Runner{
		Later: func(do func()) { do() },
		repo:  repo, home: home, store: s, logins: map[[2]string]string{},
		pool:  pool.New(repo, filepath.Join(s.Dir, "worktrees")),
		gates: gateLocks{dir: filepath.Join(s.Dir, "gates")},
	}
}

// Pool returns the runner's worktrees.
func (r *Runner) Pool() *pool.Pool { return r.pool }

// Close ends the runner's sandboxes, and unlocks its worktrees.
func (r *Runner) Close() {
	r.sandboxes.closeAll()
	r.pool.Close()
}

// Run does a job. It reports progress to emit, and returns the event that ends it.
func (r *Runner) Run(ctx context.Context, job *Job, emit func(state.Event)) state.Event {
	t := r.newTask(job, emit)
	result, err := t.run(ctx)
	if err == nil {
		return state.NodeSucceeded{Result: result}
	}
	return Ending(ctx, err)
}

// pause is an error that makes a node wait, not fail.
type pause struct{ event state.Event }

func (p pause) Error() string { return state.Name(p.event) }

// Ending returns the event for a job that ended with err. A job that was
// cancelled with a fault as the cause has failed with that fault.
func Ending(ctx context.Context, err error) state.Event {
	if p, ok := errors.AsType[pause](err); ok {
		return p.event
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	stop := fault.From(err)
	if stop.Kind == fault.Interrupted {
		return state.NodeInterrupted{}
	}
	return state.NodeFailed{Error: stop}
}

// Preflight checks, once, that a route can be used here, and says which login pays.
func (r *Runner) Preflight(ctx context.Context, route providers.Route, config dag.Config) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := [2]string{route.Provider, string(config.Security.Mode)}
	if login, ok := r.logins[key]; ok {
		return login, nil
	}
	login, err := agent.Preflight(ctx, route, r.Policy(config))
	if err == nil {
		r.logins[key] = login.String()
	}
	return login.String(), err
}

// Copies returns the files and links in the user's checkout that entries name, and the entries that name none.
func (r *Runner) Copies(entries []string) (files, missing []string) {
	checkout := os.DirFS(r.repo.Root)
	for _, entry := range entries {
		before, matches := len(files), []string{filepath.Clean(entry)}
		if _, err := fs.Stat(checkout, matches[0]); err != nil {
			matches, _ = doublestar.Glob(checkout, entry, doublestar.WithNoFollow())
		}
		for _, match := range matches {
			_ = fs.WalkDir(checkout, match, func(path string, d fs.DirEntry, err error) error {
				if err == nil && d.Name() == ".git" && d.IsDir() {
					return fs.SkipDir
				}
				if err == nil && (d.Type().IsRegular() || d.Type()&fs.ModeSymlink != 0) && d.Name() != ".git" {
					files = append(files, path)
				}
				return nil
			})
		}
		if len(files) == before {
			missing = append(missing, entry)
		}
	}
	return files, missing
}

// Tidy runs the cleanup commands in a worktree that is about to be removed.
func (r *Runner) Tidy(ctx context.Context, job *Job, slot *pool.Slot) error {
	t := r.newTask(job, func(state.Event) {})
	defer t.log.close()
	t.slot = slot
	defer r.sandboxes.close(slot)
	for _, c := range job.Config.Commands.Cleanup {
		if err := t.prepareWith(ctx, "the cleanup command", c); err != nil {
			return err
		}
	}
	return nil
}
