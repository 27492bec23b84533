package remote

import (
	"cmp"
	"context"
	"errors"
	"time"

	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/runner"
	"phax.dev/phax/exec/work"
	"phax.dev/phax/providers"
)

// stopGrace is how long a worker has to stop a cancelled job and report its work.
const stopGrace = 15 * time.Second

// follower follows one job that is out, for the coordinator.
type follower struct {
	*Executor
	claim *claim
	emit  func(state.Event)
	// taken is called once a worker is known to have the job.
	taken func()

	// job is as it was sent, and last is the latest entry that was taken in.
	job  *work.Job
	last *entry
	// announced is the report that progress last caused a fetch for.
	announced git.ID
	// checkpoints holds those that came from this job. Only such a one may be replaced by a later one.
	checkpoints map[git.ID]bool
	// delivered counts, by attempt, the events that were emitted.
	delivered map[string]int
	shown     state.CallProgressed
	// spentUSD is what following the job has added to the run's cost.
	spentUSD float64
}

func (x *Executor) newFollower(c *claim, emit func(state.Event)) *follower {
	return &follower{
		Executor:    x,
		claim:       c,
		emit:        emit,
		taken:       func() {},
		checkpoints: map[git.ID]bool{"": true},
		delivered:   map[string]int{},
	}
}

// follow returns the job's ending once all of it is here. With an error the claim stays.
func (f *follower) follow(ctx context.Context) (state.Event, error) {
	if f.queue == nil {
		return f.finish(ctx)
	}
	waiting, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(stopGrace, giveUp)
		_ = f.queue.Cancel(waiting, f.claim.ID) // Follow tells whether it has stopped
	})()
	failure, err := f.queue.Follow(waiting, f.claim.ID, func(p Progress) { f.show(waiting, p) })
	if err != nil {
		// The worker may well have finished, and the remote may be within reach though the queue is not.
		if f.collect(context.WithoutCancel(ctx)) != nil || f.last.Ending == nil {
			if waiting.Err() == nil {
				return nil, err
			}
			f.engine.Notify("warning: no worker has confirmed that " + f.claim.Node +
				" has stopped; phax resume picks it up")
			return nil, fault.New(fault.Other, "its earlier job could not be stopped")
		}
	}
	ending, err := f.finish(ctx)
	switch {
	case ending != nil || err != nil:
		return ending, err
	case ctx.Err() != nil:
		return runner.Ending(ctx, ctx.Err()), nil
	}
	if failure == nil {
		failure = fault.New(fault.Other, "its job was stopped on the queue, and not by this run")
	}
	return state.NodeFailed{Error: failure}, nil
}

// finish takes in the rest of the job's reports and ends the claim. It returns the ending, if they have one.
func (f *follower) finish(ctx context.Context) (state.Event, error) {
	// Paid work is taken in even after a Ctrl-C, which only ends the wait for a failing remote.
	keeping := context.WithoutCancel(ctx)
	var ending state.Event
	err := retry(ctx, f.patience(), func() error { return f.collect(keeping) })
	switch {
	case errors.Is(err, errDamagedEntry):
		ending, err = f.setAsideDamaged(err)
	case err == nil:
		ending, err = f.ending(keeping)
	}
	if err != nil {
		return nil, err
	}
	return ending, f.release(ctx, f.claim)
}

// ending returns the last report's ending, or nil if it has none that a job can end with.
func (f *follower) ending(ctx context.Context) (state.Event, error) {
	if f.last.Ending == nil {
		return nil, nil
	}
	reported := f.last.Ending.Event
	switch reported.(type) {
	case state.NodeFailed, state.LimitHit, state.QuestionAsked:
		return reported, nil
	case state.NodeSucceeded:
		accepted, err := f.accept(ctx, f.last.Record)
		if isRefusal(err) {
			return state.NodeFailed{Error: fault.From(err)}, nil
		}
		return accepted, err
	}
	return nil, nil
}

// setAsideDamaged fails a job whose reports cannot be read. Its ref is about to be
// removed, so another keeps all that the worker sent.
func (f *follower) setAsideDamaged(cause error) (state.Event, error) {
	repo := f.engine.Repo
	tip, err := resolve(repo, f.claim.Ref)
	if err != nil {
		return nil, err
	}
	ref, err := record.SetAside(repo, f.spec.Name, cmp.Or(tip, f.claim.Job))
	if err != nil {
		return nil, err
	}
	f.engine.Notify("warning: the job of " + f.claim.Node + " is damaged; all that it holds is kept as " + ref)
	return state.NodeFailed{Error: fault.From(cause)}, nil
}

// show passes on progress. What it cannot take in now is taken in when the job ends.
func (f *follower) show(ctx context.Context, p Progress) {
	// A damaged event must not reach the journal. Nothing is lost, since the reports hold every event.
	if checkAs(stored.Progress, p) != nil {
		p = Progress{Waiting: p.Waiting, Warning: p.Warning}
	}
	if p.Warning != "" {
		f.engine.Notify("warning: " + p.Warning)
	} else if p.Waiting == "" {
		f.taken()
	}
	if p.Report != "" && p.Report != f.announced && f.collect(ctx) == nil {
		f.announced = p.Report
	}
	news := state.CallProgressed{Activity: cmp.Or(p.Warning, p.Waiting)}
	if f.deliver(p.Events) == nil && p.Events.end() == f.delivered[p.Events.Attempt] && news.Activity == "" {
		news = p.Call
	}
	if news != f.shown && news != (state.CallProgressed{}) {
		f.emit(news)
	}
	f.shown = news
}

// deliver emits the events of b that are next in their attempt. A job that is picked up
// has its events told again, to restore the node's state, but not their cost.
func (f *follower) deliver(b Batch) error {
	for n := f.delivered[b.Attempt]; b.First <= n && n < b.end(); n++ {
		switch e := b.Signals[n-b.First].Event.(type) {
		case state.StepStarted, state.CallStarted, state.GateFinished, state.WorkSaved:
			f.emit(e)
		case state.CallFinished:
			if n < f.claim.Counted[b.Attempt] {
				e.Usage = providers.Usage{}
			} else if err := f.count(b.Attempt, n); err != nil {
				return err
			}
			f.spentUSD += e.Usage.CostUSD
			f.emit(e)
		}
		f.delivered[b.Attempt] = n + 1
	}
	return nil
}

func (f *follower) count(attempt string, n int) error {
	before := f.claim.Counted[attempt]
	f.claim.Counted[attempt] = n + 1
	f.claim.Last = lastCounted{Attempt: attempt, Time: time.Now()}
	err := f.claims.save(f.claim)
	if err != nil {
		f.claim.Counted[attempt] = before
	}
	return err
}
