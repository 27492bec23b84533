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

// Driver drives a run that this process has locked.
type Driver struct {
	// The exported fields may be set before Drive.
	Observe   Observer
	Telemetry []telemetry.SystemTelemetry
	// Remote does every job but the result's. Nil means this machine.
	Remote Executor
	// Jobs, if set, replaces the config's: a fleet can do more at once than this machine.
	Jobs int

	engine     *Engine
	maker      *jobMaker
	prediction *Prediction
	first      state.Event
	uncached   bool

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
func (d *Driver) Spec() *state.Spec { return d.maker.spec }

// NeedsExecutor reports whether any node but the result is not cached.
func (d *Driver) NeedsExecutor() bool { return d.uncached }

// State returns the run's state. It may be read once Drive has returned.
func (d *Driver) State() *state.Run { return d.journal.Run }

// Close releases the run's lock.
func (d *Driver) Close() {
	if d.journal != nil {
		d.journal.Close()
	}
}

// inboxInterval is how soon an approval or an answer from another terminal is noticed.
const inboxInterval = 200 * time.Millisecond

// Drive runs the run until nothing can go on without a person, or ctx is cancelled.
// How it ended is in its State; the error is a failure to keep that state.
func (d *Driver) Drive(ctx context.Context) error {
	e := d.engine
	e.scheduled.Do(func() { e.scheduler = sched.New(cmp.Or(d.Jobs, d.Spec().Config.Jobs)) })
	d.uncancelled = context.WithoutCancel(ctx)
	d.verbs = make(chan state.Verb, 2)
	d.active = map[string]*activity{}
	d.waits = map[string]*wait{}
	d.loggedOut = map[string]*fault.Error{}
	d.journal.Telemetry = d.Telemetry
	inbox := time.NewTicker(inboxInterval)
	defer inbox.Stop()
	for event := d.first; ; event = (state.RunResumed{}) {
		e.going.Add(1)
		err := d.driveFrom(ctx, event, inbox)
		e.going.Add(-1)
		if err != nil {
			return err
		}
		told, err := d.awaitPerson(ctx, inbox)
		if err != nil || !told {
			return err
		}
	}
}

// awaitPerson lets a person's word take effect for as long as other plans keep
// this process going. It reports whether there was one.
func (d *Driver) awaitPerson(ctx context.Context, inbox *time.Ticker) (told bool, err error) {
	for d.State().State == state.Waiting && d.engine.going.Load() > 0 && ctx.Err() == nil {
		<-inbox.C
		d.mu.Lock()
		told, err = d.collect()
		d.over = !told
		d.mu.Unlock()
		if err != nil || told {
			break
		}
	}
	return told, err
}

func (d *Driver) driveFrom(ctx context.Context, first state.Event, inbox *time.Ticker) error {
	handled := d.dispatch(state.Signal{Event: first})
	if !handled && d.storeErr == nil {
		return nil
	}
	interrupted := ctx.Done()
	for {
		select {
		case <-interrupted:
			interrupted = nil
			d.dispatch(state.Signal{Event: state.StopRequested{}})
		case <-inbox.C:
			// What cannot be collected now stays for the next try, or for resume.
			_ = d.journal.Collect(d.deliver)
		case verb := <-d.verbs:
			if verb == state.MoveBranch {
				d.dispatch(state.Signal{Event: d.moveBranch(d.uncancelled)})
				continue
			}
			return d.finish()
		}
	}
}

// deliver dispatches a person's signal, unless the run has just ended.
func (d *Driver) deliver(sig state.Signal) error {
	if handled := d.dispatch(sig); handled {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.over {
		return context.Canceled
	}
	return nil
}

func (d *Driver) finish() error {
	d.mu.Lock()
	d.over = true
	d.mu.Unlock()
	d.tasks.Wait()
	if d.storeErr != nil {
		stop := fault.From(d.storeErr)
		if stop.Next != "" {
			return stop
		}
		return stop.Then("make room on the disk, then phax resume %s", d.Spec().Name)
	}
	return d.releaseWorktrees(d.uncancelled)
}

// dispatch stores a signal and carries out its commands. It reports whether the signal was handled.
func (d *Driver) dispatch(sig state.Signal) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.over {
		return false
	}
	t, err := d.store(sig)
	if err != nil {
		d.abort(err)
		return false
	}
	if d.Observe != nil {
		d.Observe(d.journal.Run, sig, t)
	}
	if t.Disposition == state.Handled || t.Disposition == state.Ignored {
		d.track(sig)
	}
	d.carryOut(t.Commands)
	return t.Disposition == state.Handled
}

// store puts a signal in the journal. The run's lock is held, as in the rest of this file.
func (d *Driver) store(sig state.Signal) (state.Transition, error) {
	t, err := d.journal.Dispatch(sig)
	if extension, ok := sig.Event.(state.GraphExtended); ok && err == nil && t.Disposition == state.Handled {
		return t, d.maker.learn(d.uncancelled, d.engine.Repo, extension.Phases)
	}
	return t, err
}

// abort ends the run after a signal could not be stored.
func (d *Driver) abort(err error) {
	d.storeErr = err
	d.over = true
	for _, a := range d.active {
		a.cancel(nil)
	}
	d.verbs <- state.Finish
}

func (d *Driver) carryOut(commands []state.Command) {
	var tasks []sched.Task
	for _, c := range commands {
		switch c.Verb {
		case state.Enqueue:
			tasks = append(tasks, d.task(c.Node))
		case state.Cancel:
			d.active[c.Node].cancel(nil)
		case state.AwaitProvider:
			d.awaitProvider(c.Node)
		case state.MoveBranch:
			d.verbs <- c.Verb
		case state.Finish:
			d.over = true
			d.verbs <- c.Verb
		}
	}
	d.tasks.Add(len(tasks))
	d.engine.scheduler.Submit(tasks...)
}
