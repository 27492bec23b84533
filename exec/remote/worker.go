package remote

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/repo/share"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/runner"
)

// Machine is what a worker takes from its own settings, and never from a job.
type Machine struct {
	// Name tells the worker from others in logs and messages.
	Name string
	// Address is that of the one repository that it serves.
	Address string
	Jobs    int
	// Config has its state folder, its gateJobs, and the least that it confines a job by.
	Config  dag.Config
	Routing dag.Routing
}

// Worker does the jobs that tickets name, in its own clone. It is safe for concurrent use.
type Worker struct {
	Machine
	repo      *git.Repo
	store     store.Store
	runner    *runner.Runner
	transport *transport
	folder    *flock.Flock

	mu sync.Mutex
	// busy holds the names that attempts are using; each channel is closed when its name is free.
	busy map[string]chan struct{}
	// kept lists the nodes that have a worktree waiting for them, the oldest first.
	kept []pool.Owner
}

// OpenWorker clones the repository if need be, and tries the remote and the sandbox. The caller must Close the worker.
func OpenWorker(ctx context.Context, m Machine) (*Worker, error) {
	dir, folder, err := lockFolder(m.Config.Home, m.Address)
	if err != nil {
		return nil, err
	}
	repo, err := openClone(ctx, dir, m.Address)
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	w := &Worker{
		Machine: m,
		repo:    repo,
		store:   store.New(m.Config.Home, repo.Common),
		runner:  runner.New(repo, m.Config.Home),
		folder:  folder,
		busy:    map[string]chan struct{}{},
	}
	w.transport, err = openTransport(ctx, repo, origin)
	if err == nil {
		_, sandboxErr := sandbox.Check(ctx, w.runner.Policy(m.Config))
		err = errors.Join(w.transport.tryPush(ctx), sandboxErr, w.findKept(ctx))
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Checkout returns the folder that a job's copy files are taken from.
func (w *Worker) Checkout() string { return w.repo.Root }

// Close releases the clone and its worktrees.
func (w *Worker) Close() {
	w.runner.Close()
	w.repo.Close()
	_ = w.folder.Close()
}

// Compact packs the clone's objects, since nobody else runs git there.
func (w *Worker) Compact(ctx context.Context) error {
	_, err := w.repo.Run(ctx, "gc", "--quiet")
	return err
}

// Do takes a ticket's job as far as it goes, and reports that through the remote. again says
// that another attempt may have been made. After an error of kind Other or Interrupted a new
// attempt can go on; one of any other kind is a refusal.
func (w *Worker) Do(ctx context.Context, t Ticket, again bool, onProgress func(Progress)) error {
	if err := w.do(ctx, t, again, onProgress); err != nil {
		return fmt.Errorf("worker %s: %w", w.Name, err)
	}
	return nil
}

func (w *Worker) do(ctx context.Context, t Ticket, again bool, onProgress func(Progress)) error {
	if err := CheckFormat("it", Format, t.Format); err != nil {
		return err
	}
	if !strings.HasPrefix(t.Ref, jobRefs) || strings.ContainsAny(t.Ref, ":* \n") {
		return fault.New(fault.Preflight, "%q is not the ref of a job", t.Ref)
	}
	if err := t.check(); err != nil {
		return err
	}
	// An attempt that was given up for lost may still be stopping here.
	free, err := w.hold(ctx, t.Ref)
	if err != nil {
		return err
	}
	defer free()
	chain, err := w.fetch(ctx, t)
	if err != nil {
		return err
	}
	defer w.forget(t.Ref)
	if chain[len(chain)-1].Ending != nil {
		return nil
	}
	job := chain[0].Job
	if err := w.localise(job); err != nil {
		return err
	}
	private, err := w.supply(job)
	if err != nil {
		return err
	}
	// A job of another run can write the same record, and one of another person's run the same folder.
	for _, name := range []string{job.RecordName(), job.Run + " " + job.Node.ID} {
		free, err := w.hold(ctx, name)
		if err != nil {
			return err
		}
		defer free()
	}
	a, err := w.newAttempt(t.Ref, chain, private, onProgress)
	if err != nil {
		return err
	}
	return a.run(ctx, again)
}

// fetch returns the entries on a ticket's ref.
func (w *Worker) fetch(ctx context.Context, t Ticket) ([]*entry, error) {
	if err := w.repo.Update(git.Update{Ref: t.Ref}); err != nil {
		return nil, err
	}
	if err := w.transport.fetch(ctx, t.Ref); err != nil {
		return nil, err
	}
	tip, err := resolve(w.repo, t.Ref)
	if err != nil {
		return nil, err
	}
	chain, err := readChain(w.repo, "", tip)
	if err != nil {
		return nil, err
	}
	if len(chain) == 0 || chain[0].id != t.Job || chain[0].Job == nil {
		return nil, fault.New(fault.Preflight, "it serves %s, where the job is not: "+
			"executor.remote must be that repository, and each repository needs its own executor.taskQueue",
			share.WithoutLogin(w.Address))
	}
	w.transport.remember(tip)
	if list, _ := w.repo.Read(string(chain[0].Job.BaseTree) + ":.gitmodules"); list.ID != "" {
		// The base may name newer commits. If one is still missing, the checkout says so.
		_, _ = w.repo.Remote(ctx, "submodule", "--quiet", "foreach", "--recursive", "git", "fetch", "--quiet")
	}
	return chain, nil
}

// lastJobRef keeps one job's commits, so that the next fetch can say what it need not be sent.
const lastJobRef = "refs/phax/last-job"

// forget removes a job's ref from the clone. One that stays only takes room.
func (w *Worker) forget(ref string) {
	if tip, _ := resolve(w.repo, ref); tip != "" {
		_ = w.repo.Update(git.Update{Ref: lastJobRef, To: tip}, git.Update{Ref: ref})
	}
}

// hold waits until no other attempt uses name.
func (w *Worker) hold(ctx context.Context, name string) (free func(), err error) {
	mine := make(chan struct{})
	for {
		w.mu.Lock()
		theirs, taken := w.busy[name]
		if !taken {
			w.busy[name] = mine
		}
		w.mu.Unlock()
		if !taken {
			break
		}
		select {
		case <-theirs:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.busy, name)
		close(mine)
	}, nil
}
