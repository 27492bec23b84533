package engine

import (
	"time"

	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// ChargeReview adds what a review has used to the cost of a finished run, whose lock must be free.
func (e *Engine) ChargeReview(run *state.Run, used providers.Usage) error {
	journal, err := e.Store.Open(run.Spec.Name)
	if err != nil {
		return err
	}
	defer journal.Close()
	signal := state.Signal{Event: state.ReviewFinished{Usage: used}}
	if _, err := journal.Dispatch(signal); err != nil {
		return err
	}
	run.Usage = run.Usage.Plus(used)
	return nil
}

// track follows spending and usage limits. The run's lock is held, as in the rest of this file.
func (r *Run) track(sig state.Signal) {
	switch e := sig.Event.(type) {
	case state.CallStarted:
	case state.CallProgressed:
		if e.CostUSD == 0 {
			return
		}
		r.active[sig.Node].pendingUSD = e.CostUSD
	case state.CallFinished:
		r.active[sig.Node].pendingUSD = 0
		if e.Failure == nil {
			delete(r.waits, sig.Node)
		} else if provider := r.journal.Run.Node(sig.Node).Provider; e.Failure.Kind == providers.Login && r.Remote == nil {
			// Every other phase would spend minutes, and a worktree, to learn the same.
			r.loggedOut[provider] = fault.New(fault.Agent, "%s refused the login of an earlier call: %s", provider, e.Failure.Message)
		}
	case state.LimitHit:
		r.engine.limits.set(e.Provider, r.endOf(sig.Node, e))
		delete(r.active, sig.Node)
		return
	case state.NodeSucceeded, state.NodeFailed, state.NodeInterrupted, state.QuestionAsked:
		delete(r.active, sig.Node)
		return
	default:
		return
	}
	if budget := r.Spec().BudgetUSD; budget == 0 || r.spent() < budget {
		return
	}
	// Only agents are stopped. Work that has been paid for goes on through its gates.
	for id, a := range r.active {
		// A job that waits for a worker has the allowance of when it was sent.
		if n := r.journal.Run.Node(id); n.Calling || r.Remote != nil && n.Kind == state.AgentPhase && n.State == state.Active && n.Step == "" {
			a.cancel(dialog.OverBudget(r.Spec().Name))
		}
	}
}

// spent returns the run's cost, with the estimates for the calls under way.
func (r *Run) spent() float64 {
	total := r.journal.Run.Usage.CostUSD
	for _, a := range r.active {
		total += a.pendingUSD
	}
	return total
}

// wait is a node's wait for a usage limit, since its last call that finished.
type wait struct {
	since time.Time
	// overdue counts the limits that were said to have ended already.
	overdue int
}

// endOf notes that a node has hit a limit, and returns when the provider is worth another try.
func (r *Run) endOf(id string, limit state.LimitHit) time.Time {
	backoff, now := time.Duration(r.Spec().Config.Agent.Backoff), time.Now()
	if r.waits[id] == nil {
		r.waits[id] = &wait{since: now}
	}
	switch {
	case limit.Until.IsZero():
		return now.Add(60 * backoff)
	case limit.Until.Before(now):
		// The clocks differ, and trying again at once would only spin.
		r.waits[id].overdue++
		return now.Add(backoff << min(r.waits[id].overdue-1, 8))
	}
	return limit.Until
}

// awaitProvider queues a node again as soon as one of its providers is free, or fails it if that is too far off.
func (r *Run) awaitProvider(id string) {
	n, phase, now := r.journal.Run.Node(id), r.maker.phase(id), time.Now()
	sig, when := state.Signal{Node: id, Try: n.Try, Event: state.LimitLifted{}}, now
	route, until, err := r.choose(phase, phase.Choice, "")
	switch w, limits := r.waits[id], r.Spec().Config.Agent; {
	case err != nil || until.IsZero():
	case w.overdue > limits.Retries:
		sig.Event = state.NodeFailed{Error: fault.New(fault.Limit, "%s is still at its usage limit, past the time that it gave for the reset", route.Provider)}
	case until.Sub(w.since) > time.Duration(limits.MaxWait):
		sig.Event = state.NodeFailed{Error: fault.New(fault.Limit, "%s is at its usage limit until %s, which is past agent.maxWait (%s)",
			route.Provider, until.Local().Format("Jan 2 15:04 MST"), limits.MaxWait)}
	default:
		when = until
	}
	r.sendAt(when.Round(0), sig)
}

// sendAt dispatches sig at a time on the wall clock, which unlike a timer goes on while a laptop sleeps.
func (r *Run) sendAt(when time.Time, sig state.Signal) {
	time.AfterFunc(min(time.Until(when), time.Minute), func() {
		if time.Now().Before(when) {
			r.sendAt(when, sig)
		} else {
			r.dispatch(sig)
		}
	})
}
