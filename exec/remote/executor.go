package remote

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/runner"
	"phax.dev/phax/exec/work"
)

// Executor gives the jobs of one run to workers. It is an engine.Executor.
type Executor struct {
	engine *engine.Engine
	spec   *state.Spec
	// queue is nil if the workers are only being recalled.
	queue     Queue
	transport *transport
	claims    claims
	masker    *secret.Masker
	// private holds the VAR=x words that do not travel.
	private []string
	journal func() ([]state.Signal, error)

	pushes  combiner[outgoingJob]
	fetches combiner[string]
	// writable says that a push has succeeded.
	writable atomic.Bool
	// queued has an element for each job that is out and that no worker has taken yet.
	queued chan struct{}
	// seen holds the nodes that this process has been given.
	seen sync.Map
	// settled counts the jobs that are back, and sweeping orders the removal of their refs.
	settled  atomic.Int64
	sweeping sync.Mutex
	sweeps   conc.WaitGroup
}

// Connect checks that the run's remote answers, and that q has a worker. The caller must Close the executor.
func Connect(ctx context.Context, e *engine.Engine, spec *state.Spec, q Queue) (*Executor, error) {
	checking, cancel := context.WithCancel(ctx)
	defer cancel()
	checked := make(chan error, 1)
	go func() { checked <- q.Check(checking) }()
	x, err := newExecutor(ctx, e, spec, q)
	if err != nil {
		return nil, err
	}
	return x, <-checked
}

// Recall is Connect for a run that goes on without its workers. The executor takes in what they have
// reported of any jobs that are still out, and has this machine do the rest. It is nil if no job is left.
func Recall(ctx context.Context, e *engine.Engine, spec *state.Spec) (*Executor, error) {
	if _, err := os.Stat(string(claimsOf(e.Store, spec.Name))); err != nil {
		return nil, nil
	}
	return newExecutor(ctx, e, spec, nil)
}

func newExecutor(ctx context.Context, e *engine.Engine, spec *state.Spec, q Queue) (*Executor, error) {
	t, err := openTransport(ctx, e.Repo, spec.Config.Executor.Remote)
	if err != nil {
		return nil, err
	}
	copies, _ := e.Runner.Copies(spec.Config.Copy)
	private := e.Runner.PrivateAssignments(spec.Plan, spec.Config)
	queueLimit := maxQueued
	if spec.BudgetUSD > 0 {
		queueLimit = maxQueuedOnBudget
	}
	x := &Executor{
		engine:    e,
		spec:      spec,
		queue:     q,
		transport: t,
		claims:    claimsOf(e.Store, spec.Name),
		masker:    e.Runner.Masker(copies, private...),
		private:   private,
		queued:    make(chan struct{}, queueLimit),
	}
	x.journal = sync.OnceValues(func() ([]state.Signal, error) { return e.Store.History(spec.Name) })
	x.pushes.call = func(jobs []outgoingJob) error { return x.send(ctx, jobs) }
	// What a cancelled job has done is still to be fetched.
	x.fetches.call = func(refs []string) error { return t.fetch(context.WithoutCancel(ctx), refs...) }
	return x, nil
}

// Run has a worker do a job, or picks up the one that a crash left running.
func (x *Executor) Run(ctx context.Context, job *work.Job, emit func(state.Event)) state.Event {
	x.seen.Store(job.Node.ID, true)
	ending, err := x.pickUp(ctx, job, emit)
	if ending == nil && err == nil {
		ending, err = x.begin(ctx, job, emit)
	}
	if err != nil {
		return runner.Ending(ctx, err)
	}
	return ending
}

// pickUp sees a node's earlier job to its end, at once if it is no longer what is wanted.
// It returns no ending if the work is to go on in a new job, as failed work does on any resume.
func (x *Executor) pickUp(ctx context.Context, job *work.Job, emit func(state.Event)) (state.Event, error) {
	c, err := x.claims.load(job.Node.ID)
	if c == nil {
		return nil, err
	}
	journal, err := x.journal()
	if err != nil {
		return nil, err
	}
	c.reconcile(journal)
	following, stop := context.WithCancel(ctx)
	defer stop()
	if c.Work != workDigest(job) {
		stop()
	}
	f := x.newFollower(c, emit)
	ending, err := f.follow(following)
	if err != nil {
		return nil, err
	}
	if job.AllowanceUSD != nil {
		job.AllowanceUSD = new(*job.AllowanceUSD - f.spentUSD)
	}
	succeeded, ok := ending.(state.NodeSucceeded)
	if !ok {
		return nil, ctx.Err()
	}
	// The job's parents or message may have changed, in ways that need no more than a new commit.
	result, err := x.engine.Runner.Cached(context.WithoutCancel(ctx), job)
	if result == nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	result.Outcome = succeeded.Outcome
	return state.NodeSucceeded{Result: *result}, err
}

func (x *Executor) begin(ctx context.Context, job *work.Job, emit func(state.Event)) (state.Event, error) {
	if x.queue == nil {
		return x.engine.Runner.Run(ctx, job, emit), nil
	}
	select {
	case x.queued <- struct{}{}:
	default:
		emit(state.CallProgressed{Activity: NoWorkerYet})
		select {
		case x.queued <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	taken := sync.OnceFunc(func() { <-x.queued })
	defer taken()
	c, err := x.submit(ctx, job)
	if err != nil {
		return nil, err
	}
	// A cancelled request might leave the ticket on the queue unnoticed, so follow does the cancelling.
	if err := x.queue.Start(context.WithoutCancel(ctx), c.Ticket); err != nil {
		return nil, err
	}
	f := x.newFollower(c, emit)
	f.taken = taken
	return f.follow(ctx)
}

// These bound the jobs that wait on the queue. Each costs a ref and requests for as long as it
// does, and may be started by a worker before it is known that the budget is spent.
const (
	maxQueued         = 256
	maxQueuedOnBudget = 8
)

// jobsPerSweep is how many finished jobs have their refs removed by one push.
const jobsPerSweep = 64

// release ends a claim, which leaves its ref to the next sweep.
func (x *Executor) release(ctx context.Context, c *claim) error {
	err := os.Remove(x.claims.path(c.Node))
	// With no queue, the loss of its ref is what stops a worker, at its next report.
	if x.settled.Add(1)%jobsPerSweep == 0 || x.queue == nil {
		x.sweeps.Go(func() { _ = x.sweep(context.WithoutCancel(ctx)) }) // Close tries again
	}
	return err
}

// sweep removes the run's job refs that no claim names, here and on the remote.
func (x *Executor) sweep(ctx context.Context) error {
	x.sweeping.Lock()
	defer x.sweeping.Unlock()
	// A claim is stored before its ref is made, so the refs are listed first.
	refs, refsErr := x.engine.Repo.Refs(ctx, jobRefs+x.spec.Name+"/")
	open, err := x.claims.all()
	if err := errors.Join(refsErr, err); err != nil {
		return err
	}
	claimed := map[string]bool{}
	for _, c := range open {
		claimed[c.Ref] = true
	}
	var deletions []git.Update
	for _, ref := range refs {
		if !claimed[ref.Name] {
			deletions = append(deletions, git.Update{Ref: ref.Name})
		}
	}
	for some := range slices.Chunk(deletions, maxRefsPerCall) {
		if err := x.transport.push(ctx, some...); err != nil {
			return err
		}
		if err := x.engine.Repo.Update(some...); err != nil {
			return err
		}
	}
	return nil
}

// Close stops the jobs that a crash left running and that the run turned out not
// to need, keeps their work, and removes the refs of all that are back.
func (x *Executor) Close(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace+reachTimeout)
	defer cancel()
	open, err := x.claims.all()
	// A run that has taken no job has not got far enough to tell which it needs.
	if x.queue != nil && x.settled.Load() == 0 {
		open = nil
	}
	stopped, stop := context.WithCancel(ctx)
	stop()
	errs := make([]error, len(open))
	var stopping conc.WaitGroup
	for i, c := range open {
		if _, seen := x.seen.Load(c.Node); !seen {
			stopping.Go(func() { _, errs[i] = x.newFollower(c, func(state.Event) {}).follow(stopped) })
		}
	}
	stopping.Wait()
	x.sweeps.Wait()
	if err := cmp.Or(err, cmp.Or(errs...), x.sweep(ctx)); err != nil {
		return err
	}
	_ = os.Remove(string(x.claims)) // it stays if a job is still out
	return nil
}

// patience is how long a remote that has answered before may fail before a job does.
func (x *Executor) patience() time.Duration {
	return time.Duration(x.spec.Config.Executor.HeartbeatTimeout)
}

func isRefusal(err error) bool { return err != nil && fault.From(err).Kind == fault.Preflight }
