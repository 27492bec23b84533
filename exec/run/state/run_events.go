package state

func (e RunStarted) reduce(d *draft) Disposition {
	if d.State != Created || e.Spec == nil {
		return Unexpected
	}
	nodes := make([]Node, len(e.Graph))
	for i, v := range e.Graph {
		nodes[i] = Node{Vertex: v, State: Pending}
	}
	laidOut, ok := newGraph(nodes)
	if !ok {
		return Unexpected
	}
	d.run = laidOut
	d.Header = Header{
		State:       Running,
		Spec:        e.Spec,
		Started:     d.signal.Time,
		Usage:       e.Usage,
		PullRequest: e.PullRequest,
		Worktree:    e.Worktree,
		Aside:       e.Aside,
	}
	for i, n := range nodes {
		if n.unmet == 0 {
			d.offer(d.edit(i))
		}
	}
	return Handled
}

// The sender holds the run's lock, so a run that says it is live has crashed.
func (e RunResumed) reduce(d *draft) Disposition {
	switch d.State {
	case Created, Archived:
		return Rejected
	case ReviewOpen, Completed:
		return Ignored
	}
	spec := e.Apply(*d.Spec)
	d.State = Running
	d.Spec = &spec
	d.Error = nil
	for i := range d.run.Nodes {
		if s := d.peek(i).State; s == Done || s == AwaitingApproval || s == AwaitingAnswer {
			continue
		}
		n := d.edit(i)
		d.move(n, Pending)
		n.Error = nil
		d.offer(n)
	}
	return Handled
}

// Apply returns spec with the fields that e sets.
func (e RunResumed) Apply(spec Spec) Spec {
	if e.Jobs != 0 {
		spec.Jobs = e.Jobs
		spec.Config.Jobs = e.Jobs
	}
	if e.Security != nil {
		spec.Config.Security = *e.Security
	}
	if e.Executor != "" {
		spec.Config.Executor.Kind = e.Executor
	}
	if e.Priority != nil {
		spec.Priority = e.Priority
	}
	if e.BudgetUSD != 0 {
		spec.BudgetUSD = e.BudgetUSD
	}
	spec.DropReview = spec.DropReview || e.DropReview
	return spec
}

func (StopRequested) reduce(d *draft) Disposition {
	if d.State != Running {
		return Ignored
	}
	d.State = Stopping
	for i, n := range d.run.Nodes {
		if n.State == RunningNode {
			d.command(Cancel, n.ID)
		} else if n.State.busy() {
			d.move(d.edit(i), Pending)
		}
	}
	return Handled
}

func (e BranchMoved) reduce(d *draft) Disposition {
	if d.State != MovingBranch {
		return Unexpected
	}
	d.State = ReviewOpen
	d.Commit = e.Commit
	d.Worktree = e.Worktree
	d.command(Finish, "")
	return Handled
}

func (e BranchRefused) reduce(d *draft) Disposition {
	if d.State != MovingBranch || e.Error == nil {
		return Unexpected
	}
	d.State = Failed
	d.Error = e.Error
	d.command(Finish, "")
	return Handled
}

func (e PullRequestOpened) reduce(d *draft) Disposition {
	if d.State != ReviewOpen {
		return Rejected
	}
	d.PullRequest = e.URL
	return Handled
}

func (e ReviewFinished) reduce(d *draft) Disposition {
	if d.State != ReviewOpen {
		return Stale
	}
	d.Usage = d.Usage.Plus(e.Usage)
	return Handled
}

func (RunArchived) reduce(d *draft) Disposition {
	switch d.State {
	case Created:
		return Rejected
	case Archived:
		return Ignored
	}
	d.State = Archived
	d.Worktree = ""
	return Handled
}
