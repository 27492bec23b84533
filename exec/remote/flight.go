package remote

import (
	"cmp"
	"context"
	"strings"
	"time"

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

// flight is a job that is out, as the coordinator follows it.
type flight struct {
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
	// checkpoints holds the job's own, which a later one may replace.
	checkpoints map[git.ID]bool
	// delivered counts, by attempt, the events that were emitted.
	delivered map[string]int
	shown     state.CallProgressed
	// spentUSD is what this flight has added to the run's cost.
	spentUSD float64
}

func (x *Executor) flight(c *claim, emit func(state.Event)) *flight {
	return &flight{Executor: x, claim: c, emit: emit, taken: func() {}, checkpoints: map[git.ID]bool{"": true}, delivered: map[string]int{}}
}

// follow returns the job's ending once all of it is here. With an error the claim stays.
func (f *flight) follow(ctx context.Context) (state.Event, error) {
	if f.queue == nil {
		return f.land(ctx)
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
			f.engine.Notify("warning: no worker has confirmed that " + f.claim.Node + " has stopped; phax resume picks it up")
			return nil, fault.New(fault.Other, "its earlier job could not be stopped")
		}
	}
	ending, err := f.land(ctx)
	switch {
	case ending != nil || err != nil:
		return ending, err
	case ctx.Err() != nil:
		return runner.Ending(ctx, ctx.Err()), nil
	}
	return state.NodeFailed{Error: cmp.Or(failure, fault.New(fault.Other, "its job was stopped on the queue, and not by this run"))}, nil
}

// land takes in the rest of the job's reports and ends the claim. It returns the ending, if they have one.
func (f *flight) land(ctx context.Context) (ending state.Event, err error) {
	// Paid work is taken in even after a Ctrl-C, which only ends the wait for a failing remote.
	keeping := context.WithoutCancel(ctx)
	if err := persist(ctx, f.patience(), func() error { return f.collect(keeping) }); err != nil {
		return nil, err
	}
	if f.last.Ending != nil {
		switch ending = f.last.Ending.Event; ending.(type) {
		case state.NodeFailed, state.LimitHit, state.QuestionAsked:
		case state.NodeSucceeded:
			if ending, err = f.accept(keeping, f.last.Record); isRefusal(err) {
				ending = state.NodeFailed{Error: fault.From(err)}
			} else if err != nil {
				return nil, err
			}
		default:
			ending = nil
		}
	}
	return ending, f.release(ctx, f.claim)
}

// show passes on progress. What it cannot take in now is taken in when the job ends.
func (f *flight) show(ctx context.Context, p Progress) {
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
func (f *flight) deliver(b Batch) error {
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

func (f *flight) count(attempt string, n int) error {
	before := f.claim.Counted[attempt]
	f.claim.Counted[attempt], f.claim.Last = n+1, lastCounted{attempt, time.Now()}
	err := f.claims.save(f.claim)
	if err != nil {
		f.claim.Counted[attempt] = before
	}
	return err
}

// collect fetches the job's ref, and takes in the reports that are new.
func (f *flight) collect(ctx context.Context) error {
	repo := f.engine.Repo
	if f.last == nil {
		first, err := readEntry(repo, f.claim.Job)
		if err != nil {
			return err
		}
		f.job, f.last, f.checkpoints[first.Checkpoint] = first.Job, first, true
	}
	if f.last.Ending != nil {
		return nil
	}
	if err := f.fetches.join(f.claim.Ref); err != nil {
		return err
	}
	tip, err := resolve(repo, f.claim.Ref)
	if err != nil || tip == "" || tip == f.last.id {
		return err
	}
	reports, err := readChain(repo, f.last.id, tip)
	if err != nil {
		return err
	}
	if err := f.transport.fetchLarge(ctx, f.last.id, tip); err != nil {
		return err
	}
	f.transport.remember(tip)
	for _, r := range reports {
		f.checkpoints[r.Checkpoint] = true
	}
	for _, r := range reports {
		if err := f.takeIn(r); err != nil {
			return err
		}
		f.last = r
	}
	return nil
}

func (f *flight) takeIn(r *entry) error {
	repo := f.engine.Repo
	if err := paste(repo, f.engine.Store.NodeDir(f.job.Run, f.job.Node.ID), r.Pieces, f.claim.LogStart); err != nil {
		return err
	}
	for _, saved := range r.Saved {
		if !strings.HasPrefix(saved.Name, record.Saved) || strings.ContainsAny(saved.Name, " \n") {
			continue
		}
		if err := repo.Update(git.Update{Ref: saved.Name, To: saved.ID}); err != nil {
			return err
		}
	}
	if r.Checkpoint != "" {
		if err := f.keep(r.Checkpoint); err != nil {
			return err
		}
	}
	return f.deliver(r.Events)
}

// keep makes a worker's checkpoint the node's, unless other work has taken its place here.
func (f *flight) keep(checkpoint git.ID) error {
	repo, ref := f.engine.Repo, f.job.CheckpointRef()
	current, err := resolve(repo, ref)
	if err != nil {
		return err
	}
	if f.checkpoints[current] {
		return repo.Update(git.Update{Ref: ref, To: checkpoint})
	}
	_, err = record.SetAside(repo, f.job.Run, checkpoint)
	return err
}
