package state

import "time"

// onNode runs change on the signal's node if it is in the state want, in the signal's try.
func (d *draft) onNode(want NodeState, change func(*Node)) Disposition {
	i, ok := d.run.index[d.signal.Node]
	if !ok || d.signal.Try > d.peek(i).Try {
		return Unexpected
	}
	if n := d.peek(i); !d.State.Live() || d.signal.Try < n.Try || n.State != want {
		return Stale
	}
	change(d.edit(i))
	return Handled
}

func (NodeStarted) reduce(d *draft) Disposition {
	return d.onNode(Queued, func(n *Node) {
		d.move(n, RunningNode)
		n.Started = d.signal.Time
		n.Ended = time.Time{}
		n.Until = time.Time{}
	})
}

func (e StepStarted) reduce(d *draft) Disposition {
	return d.onNode(RunningNode, func(n *Node) {
		n.Step = e.Step
		n.Worktree = e.Worktree
	})
}

func (e CallStarted) reduce(d *draft) Disposition {
	return d.onNode(RunningNode, func(n *Node) {
		n.Step = e.Step
		n.Calling = true
		n.Provider = e.Provider
		n.Model = e.Model
		n.Effort = e.Effort
	})
}

func (CallProgressed) reduce(d *draft) Disposition {
	if disposition := d.onNode(RunningNode, func(*Node) {}); disposition != Handled {
		return disposition
	}
	return Ignored
}

func (e CallFinished) reduce(d *draft) Disposition {
	return d.onNode(RunningNode, func(n *Node) {
		n.Calling = false
		n.Session = e.Session
		n.Usage = n.Usage.Plus(e.Usage)
		d.Usage = d.Usage.Plus(e.Usage)
	})
}

func (GateFinished) reduce(d *draft) Disposition { return d.onNode(RunningNode, func(*Node) {}) }

func (WorkSaved) reduce(d *draft) Disposition { return d.onNode(RunningNode, func(*Node) {}) }

func (e NodeSucceeded) reduce(d *draft) Disposition {
	return d.onNode(RunningNode, func(n *Node) {
		n.Result = &e.Result
		n.Provider = e.Provider
		n.Model = e.Model
		n.Worktree = ""
		n.Force = ""
		n.Question = Question{}
		if n.Approve && !n.Approved.has(e.approvalKey()) {
			d.move(n, AwaitingApproval)
		} else {
			d.complete(n)
		}
	})
}

func (e NodeFailed) reduce(d *draft) Disposition {
	if e.Error == nil {
		return Unexpected
	}
	// A node that waits for a limit fails when the wait would be too long.
	want := RunningNode
	if n := d.run.Node(d.signal.Node); n != nil && n.State == AwaitingLimit {
		want = AwaitingLimit
	}
	return d.onNode(want, func(n *Node) {
		d.move(n, FailedNode)
		n.Error = e.Error
		d.block(n)
	})
}

func (NodeInterrupted) reduce(d *draft) Disposition {
	return d.onNode(RunningNode, func(n *Node) {
		d.move(n, Pending)
		d.offer(n)
	})
}

func (e LimitHit) reduce(d *draft) Disposition {
	return d.onNode(RunningNode, func(n *Node) {
		if d.State == Stopping {
			d.move(n, Pending)
			return
		}
		d.move(n, AwaitingLimit)
		n.Until = e.Until
		d.command(AwaitProvider, n.ID)
	})
}

func (LimitLifted) reduce(d *draft) Disposition {
	return d.onNode(AwaitingLimit, func(n *Node) {
		d.move(n, Pending)
		d.offer(n)
	})
}

func (e QuestionAsked) reduce(d *draft) Disposition {
	return d.onNode(RunningNode, func(n *Node) {
		d.move(n, AwaitingAnswer)
		n.Question = Question{Text: e.Text}
	})
}
