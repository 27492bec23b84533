package state

import "phax.dev/phax/exec/fault"

// onRequest runs change on the node that a person named, if it is in the state want.
func (d *draft) onRequest(want NodeState, change func(*Node)) Disposition {
	i, ok := d.run.index[d.signal.Node]
	if !ok || d.State == Archived || d.peek(i).State != want {
		return Rejected
	}
	change(d.edit(i))
	return Handled
}

func (e Answered) reduce(d *draft) Disposition {
	if n := d.run.Node(d.signal.Node); n != nil && n.State == FailedNode && n.Error.Kind == fault.Gates {
		return d.onRequest(FailedNode, func(n *Node) { n.Question = Question{Answer: e.Text} })
	}
	return d.onRequest(AwaitingAnswer, func(n *Node) {
		n.Question.Answer = e.Text
		d.move(n, Pending)
		d.offer(n)
	})
}

func (Approved) reduce(d *draft) Disposition {
	if n := d.run.Node(d.signal.Node); n != nil && n.State == Done {
		switch {
		case len(n.UnapprovedEdits()) > 0:
			return d.onRequest(Done, (*Node).approveEdits)
		case n.Approve || len(n.Result.TestEdits) > 0:
			return Ignored
		}
	}
	return d.onRequest(AwaitingApproval, func(n *Node) {
		n.Approved = n.Approved.with(n.Result.approvalKey())
		n.approveEdits()
		d.complete(n)
	})
}

// The sender holds the run's lock, so nothing is running.
func (e PhaseReset) reduce(d *draft) Disposition {
	i, ok := d.run.index[d.signal.Node]
	if !ok || d.State == Archived {
		return Rejected
	}
	for _, j := range d.run.withDependents([]Vertex{d.peek(i).Vertex}) {
		d.reopen(j)
	}
	d.edit(i).Force = e.Force
	d.State = Interrupted
	d.Error = nil
	return Handled
}
