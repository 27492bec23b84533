package state

import (
	"cmp"
	"fmt"

	"phax.dev/phax/exec/fault"
)

// Stop returns why the run is not finished and what goes on, or nil if it is.
func (r *Run) Stop() *fault.Error {
	resume := "phax resume " + r.Spec.Name
	switch r.State {
	case Interrupted:
		return fault.New(fault.Interrupted, "the run was interrupted; its work is saved").Then("%s", resume)
	case Failed, Limited:
		stop := *cmp.Or(r.Error, r.firstFailure())
		stop.Next = cmp.Or(stop.Next, resume)
		return &stop
	case Waiting:
		for _, n := range r.Nodes {
			if stop := r.Request(n); stop != nil {
				return stop
			}
		}
		return fault.New(fault.Waiting, "the run can go on").Then("%s", resume)
	}
	return nil
}

// firstFailure prefers a real failure to a limit, as the run's state does.
func (r *Run) firstFailure() *fault.Error {
	for _, n := range r.Nodes {
		if n.State == FailedNode && (n.Error.Kind == fault.Limit) == (r.State == Limited) {
			stop := *n.Error
			stop.Message = fmt.Sprintf("%s: %s", n.Label(), stop.Message)
			return &stop
		}
	}
	return nil
}

// Request returns what n is waiting for a person to do, or nil.
func (r *Run) Request(n Node) *fault.Error {
	if edits := n.UnapprovedEdits(); len(edits) > 0 {
		const waits = "%s passes only because a fix changed tests, so the result waits for your approval: " +
			"see all of its work with git show %.10s"
		return fault.New(fault.Waiting, waits, n.Label(), n.Result.Commit).Showing(diffOf(edits)).
			Then("phax approve %s %s", r.Spec.Name, n.ID)
	}
	switch n.State {
	case AwaitingApproval:
		const waits = "%s waits for your approval: see it with git show %.10s"
		return fault.New(fault.Waiting, waits, n.Label(), n.Result.Commit).Then("phax approve %s %s", r.Spec.Name, n.ID)
	case AwaitingAnswer:
		return fault.New(fault.Waiting, "%s needs a decision", n.Label()).Showing(n.Question.Text).
			Then("phax answer %s %s 'your answer'", r.Spec.Name, n.ID)
	}
	return nil
}

// Label names a node in a sentence.
func (v Vertex) Label() string {
	switch v.Kind {
	case Join:
		return "join " + v.ID
	case ResultKind:
		return "the result"
	}
	return "phase " + v.ID
}

// Crashed corrects the state of a run that says it is live while nothing holds its lock.
func (r *Run) Crashed() {
	r.State = Interrupted
	for i := range r.Nodes {
		if n := &r.Nodes[i]; n.State.busy() {
			n.State = Pending
			n.Step = ""
			n.Calling = false
			n.Ended = r.Updated
		}
	}
}
