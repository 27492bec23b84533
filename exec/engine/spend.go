package engine

import (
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
func (d *Driver) track(sig state.Signal) {
	switch e := sig.Event.(type) {
	case state.CallStarted:
		d.holdBudget()
	case state.CallProgressed:
		if e.CostUSD != 0 {
			d.active[sig.Node].pendingUSD = e.CostUSD
			d.holdBudget()
		}
	case state.CallFinished:
		d.active[sig.Node].pendingUSD = 0
		d.learnFrom(sig.Node, e.Failure)
		d.holdBudget()
	case state.LimitHit:
		d.engine.limits.set(e.Provider, d.endOf(sig.Node, e))
		delete(d.active, sig.Node)
	case state.NodeSucceeded, state.NodeFailed, state.NodeInterrupted, state.QuestionAsked:
		delete(d.active, sig.Node)
	}
}

// learnFrom notes what the end of a node's call says about its provider.
func (d *Driver) learnFrom(id string, failure *providers.Failure) {
	switch {
	case failure == nil:
		delete(d.waits, id)
	case failure.Kind == providers.Login && d.Remote == nil:
		// Every other phase would spend minutes, and a worktree, to learn the same.
		provider := d.journal.Run.Node(id).Provider
		const refused = "%s refused the login of an earlier call: %s"
		d.loggedOut[provider] = fault.New(fault.Agent, refused, provider, failure.Message)
	}
}

// holdBudget stops the agents once the run's budget is spent. Work that has been paid for goes on through its gates.
func (d *Driver) holdBudget() {
	if budget := d.Spec().BudgetUSD; budget == 0 || d.spent() < budget {
		return
	}
	for id, a := range d.active {
		n := d.journal.Run.Node(id)
		// A job that waits for a worker has the allowance of when it was sent.
		awaitsWorker := d.Remote != nil && n.Kind == state.AgentPhase && n.State == state.RunningNode && n.Step == ""
		if n.Calling || awaitsWorker {
			a.cancel(dialog.OverBudget(d.Spec().Name))
		}
	}
}

// spent returns the run's cost, with the estimates for the calls under way.
func (d *Driver) spent() float64 {
	total := d.journal.Run.Usage.CostUSD
	for _, a := range d.active {
		total += a.pendingUSD
	}
	return total
}
