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
	if n := d.run.Node(d.signal.Node); n != nil && n.State == Broken && n.Error.Kind == fault.Gates {
		return d.onRequest(Broken, func(n *Node) { n.Question = Question{Answer: e.Text} })
	}
	return d.onRequest(AwaitingAnswer, func(n *Node) {
		n.Question.Answer = e.Text
		d.move(n, Pending)
		d.offer(n)
	})
}

func (Approved) reduce(d *draft) Disposition {
	if n := d.run.Node(d.signal.Node); n != nil && n.Approve && n.State == Done {
		return Ignored
	}
	return d.onRequest(AwaitingApproval, func(n *Node) {
		n.Approved = n.Result.approvalKey()
		d.complete(n)
	})
}

// The sender holds the run's lock, so nothing is running.
func (e PhaseReset) reduce(d *draft) Disposition {
	i, ok := d.run.index[d.signal.Node]
	if !ok || d.State == Archived {
		return Rejected
	}
	seen := map[int]bool{}
	var reopen func(int)
	reopen = func(i int) {
		if seen[i] {
			return
		}
		seen[i] = true
		n := d.edit(i)
		wasDone := n.State == Done
		d.move(n, Pending)
		n.Result, n.Error, n.Question = nil, nil, Question{}
		for _, j := range d.run.dependents[i] {
			if wasDone {
				d.edit(j).unmet++
			}
			reopen(j)
		}
	}
	reopen(i)
	d.edit(i).Force = e.Force
	d.State, d.Error = Interrupted, nil
	return Handled
}
