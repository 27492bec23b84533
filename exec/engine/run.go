package engine

import (
	"cmp"
	"context"
	"sync"
	"time"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/run/telemetry"
	"phax.dev/phax/exec/sched"
)

// Observer is shown each signal once it has been applied to run. It is called under
// the run's lock: it must be quick, and must keep no reference to run.
type Observer func(run *state.Run, sig state.Signal, t state.Transition)

// Run is a run that this process has locked.
type Run struct {
	// The exported fields may be set before Drive.
	Observe   Observer
	Telemetry []telemetry.SystemTelemetry
	// Remote does every job but the result's. Nil means this machine.
	Remote Executor
	// Jobs, if set, replaces the config's: a fleet can do more at once than this machine.
	Jobs int

	engine   *Engine
	maker    *jobMaker
	first    state.Event
	uncached bool

	// mu orders signals, and guards all below.
	mu      sync.Mutex
	journal *store.Journal
	// uncancelled outlives a Ctrl-C, which reaches the nodes as Cancel commands.
	uncancelled context.Context
	active      map[string]*activity
	waits       map[string]*wait
	// loggedOut holds the providers whose login has failed.
	loggedOut map[string]*fault.Error
	tasks     sync.WaitGroup
	// verbs passes MoveBranch and Finish to Drive.
	verbs chan state.Verb
	// storeErr is the failure to store a signal, after which none is accepted.
	storeErr error
	over     bool
}

// activity is a node that is running.
type activity struct {
	cancel context.CancelCauseFunc
	// pendingUSD estimates the cost of its agent call, which is not in the state yet.
	pendingUSD float64
}

// Spec returns what the run will be driven with.
func (r *Run) Spec() *state.Spec { return r.maker.spec }

// NeedsExecutor reports whether any node but the result is not cached.
func (r *Run) NeedsExecutor() bool { return r.uncached }

// State returns the run's state. It may be read once Drive has returned.
func (r *Run) State() *state.Run { return r.journal.Run }

// Close releases the run's lock.
func (r *Run) Close() {
	if r.journal != nil {
		r.journal.Close()
	}
}

// inboxInterval is how soon an approval or an answer from another terminal is noticed.
const inboxInterval = 200 * time.Millisecond

// Drive runs the run until nothing can go on without a person, or ctx is cancelled.
// How it ended is in its State; the error is a failure to keep that state.
func (r *Run) Drive(ctx context.Context) error {
	e := r.engine
	e.scheduled.Do(func() { e.scheduler = sched.New(cmp.Or(r.Jobs, r.Spec().Config.Jobs)) })
	r.uncancelled = context.WithoutCancel(ctx)
	r.verbs = make(chan state.Verb, 2)
	r.active = map[string]*activity{}
	r.waits = map[string]*wait{}
	r.loggedOut = map[string]*fault.Error{}
	r.journal.Telemetry = r.Telemetry
	inbox := time.NewTicker(inboxInterval)
	defer inbox.Stop()
	for event := r.first; ; event = (state.RunResumed{}) {
		e.going.Add(1)
		err := r.driveFrom(ctx, event, inbox)
		e.going.Add(-1)
		if err != nil {
			return err
		}
		told, err := r.awaitPerson(ctx, inbox)
		if err != nil || !told {
			return err
		}
	}
}

// awaitPerson lets a person's word take effect for as long as other plans keep
// this process going. It reports whether there was one.
func (r *Run) awaitPerson(ctx context.Context, inbox *time.Ticker) (told bool, err error) {
	for r.State().State == state.Waiting && r.engine.going.Load() > 0 && ctx.Err() == nil {
		<-inbox.C
		r.mu.Lock()
		told, err = r.collect()
		r.over = !told
		r.mu.Unlock()
		if err != nil || told {
			break
		}
	}
	return told, err
}

func (r *Run) driveFrom(ctx context.Context, first state.Event, inbox *time.Ticker) error {
	handled := r.dispatch(state.Signal{Event: first})
	if !handled && r.storeErr == nil {
		return nil
	}
	interrupted := ctx.Done()
	for {
		select {
		case <-interrupted:
			interrupted = nil
			r.dispatch(state.Signal{Event: state.StopRequested{}})
		case <-inbox.C:
			// What cannot be collected now stays for the next try, or for resume.
			_ = r.journal.Collect(r.deliver)
		case verb := <-r.verbs:
			if verb == state.MoveBranch {
				r.dispatch(state.Signal{Event: r.moveBranch(r.uncancelled)})
				continue
			}
			return r.finish()
		}
	}
}

// deliver dispatches a person's signal, unless the run has just ended.
func (r *Run) deliver(sig state.Signal) error {
	if handled := r.dispatch(sig); handled {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.over {
		return context.Canceled
	}
	return nil
}

func (r *Run) finish() error {
	r.mu.Lock()
	r.over = true
	r.mu.Unlock()
	r.tasks.Wait()
	if r.storeErr != nil {
		return fault.From(r.storeErr).Then("make room on the disk, then phax resume %s", r.Spec().Name)
	}
	return r.releaseWorktrees(r.uncancelled)
}

// dispatch stores a signal and carries out its commands. It reports whether the signal was handled.
func (r *Run) dispatch(sig state.Signal) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.over {
		return false
	}
	t, err := r.store(sig)
	if err != nil {
		r.abort(err)
		return false
	}
	if r.Observe != nil {
		r.Observe(r.journal.Run, sig, t)
	}
	if t.Disposition == state.Handled || t.Disposition == state.Ignored {
		r.track(sig)
	}
	r.carryOut(t.Commands)
	return t.Disposition == state.Handled
}

// store puts a signal in the journal. The run's lock is held, as in the rest of this file.
func (r *Run) store(sig state.Signal) (state.Transition, error) {
	t, err := r.journal.Dispatch(sig)
	if extension, ok := sig.Event.(state.GraphExtended); ok && err == nil && t.Disposition == state.Handled {
		return t, r.maker.learn(r.uncancelled, r.engine.Repo, extension.Phases)
	}
	return t, err
}

// abort ends the run after a signal could not be stored.
func (r *Run) abort(err error) {
	r.storeErr = err
	r.over = true
	for _, a := range r.active {
		a.cancel(nil)
	}
	r.verbs <- state.Finish
}

func (r *Run) carryOut(commands []state.Command) {
	var tasks []sched.Task
	for _, c := range commands {
		switch c.Verb {
		case state.Enqueue:
			tasks = append(tasks, r.task(c.Node))
		case state.Cancel:
			r.active[c.Node].cancel(nil)
		case state.AwaitProvider:
			r.awaitProvider(c.Node)
		case state.MoveBranch:
			r.verbs <- c.Verb
		case state.Finish:
			r.over = true
			r.verbs <- c.Verb
		}
	}
	r.tasks.Add(len(tasks))
	r.engine.scheduler.Submit(tasks...)
}
