package state

import "phax.dev/phax/exec/fault"

// Disposition is what the reducer made of a signal. Only Handled changes the state.
type Disposition string

// The dispositions.
const (
	// Handled: the signal was expected, and is stored.
	Handled Disposition = "Handled"
	// Ignored: the signal is harmless, and asks for nothing new.
	Ignored Disposition = "Ignored"
	// Stale: the signal comes from work that has since been stopped or replaced.
	Stale Disposition = "Stale"
	// Rejected: a person asked for something that this state does not allow.
	Rejected Disposition = "Rejected"
	// Unexpected: nothing should send the signal in this state; it is a bug.
	Unexpected Disposition = "Unexpected"
)

// Verb says what a command asks for.
type Verb string

// The verbs.
const (
	// Enqueue gives a node to the scheduler.
	Enqueue Verb = "Enqueue"
	// Cancel stops a running node.
	Cancel Verb = "Cancel"
	// AwaitProvider sends LimitLifted when a provider can take the node.
	AwaitProvider Verb = "AwaitProvider"
	// MoveBranch gives the result to its branch.
	MoveBranch Verb = "MoveBranch"
	// Finish says that nothing is left to wait for.
	Finish Verb = "Finish"
)

// Command is something that the sender of a signal must now do.
type Command struct {
	Verb Verb
	Node string
}

// Transition is the reducer's answer: the new values of all that changed.
type Transition struct {
	Disposition Disposition
	Header      Header
	Nodes       []Node
	Commands    []Command

	// graph is the laid-out run, when the signal started or extended it.
	graph *Run
}

// Reduce returns what s does to r, and leaves r as it is.
func Reduce(r *Run, s Signal) Transition {
	d := &draft{run: r, signal: s, Header: r.Header, edits: map[int]*Node{}}
	if disposition := s.Event.reduce(d); disposition != Handled {
		return Transition{Disposition: disposition, Header: r.Header}
	}
	d.Updated = s.Time
	if (d.State == Running || d.State == Stopping) && d.busy == 0 {
		d.settle()
	}
	t := Transition{Disposition: Handled, Header: d.Header, Commands: d.commands}
	if d.run != r {
		t.graph = d.run
	}
	for _, i := range d.order {
		t.Nodes = append(t.Nodes, *d.edits[i])
	}
	return t
}

// draft collects changes over a run without copying it, so that an event costs
// what it changes however large the plan is.
type draft struct {
	Header
	run      *Run
	signal   Signal
	edits    map[int]*Node
	order    []int
	commands []Command
}

// peek returns node i for reading.
func (d *draft) peek(i int) *Node {
	if n, ok := d.edits[i]; ok {
		return n
	}
	return &d.run.Nodes[i]
}

// edit returns node i for changing.
func (d *draft) edit(i int) *Node {
	if _, ok := d.edits[i]; !ok {
		n := d.run.Nodes[i]
		d.edits[i] = &n
		d.order = append(d.order, i)
	}
	return d.edits[i]
}

func (d *draft) command(verb Verb, node string) { d.commands = append(d.commands, Command{verb, node}) }

// move puts n in a new state.
func (d *draft) move(n *Node, to NodeState) {
	if n.State.busy() {
		d.busy--
	}
	if to.busy() {
		d.busy++
	}
	if n.State == RunningNode {
		n.Ended = d.signal.Time
	}
	n.State = to
	n.Step = ""
	n.Calling = false
}

// offer queues a pending node if its needs are done and the run is going.
func (d *draft) offer(n *Node) {
	if n.State == Pending && n.unmet == 0 && d.State == Running {
		d.move(n, Queued)
		n.Try++
		d.command(Enqueue, n.ID)
	}
}

// complete marks n done and offers its dependents.
func (d *draft) complete(n *Node) {
	d.move(n, Done)
	for _, i := range d.run.dependents[d.run.index[n.ID]] {
		next := d.edit(i)
		next.unmet--
		d.offer(next)
	}
}

// reopen makes node i pending, as if it had never run. Its dependents must be reopened too.
func (d *draft) reopen(i int) {
	n := d.edit(i)
	if n.State == Done {
		for _, dependent := range d.run.dependents[i] {
			d.edit(dependent).unmet++
		}
	}
	d.move(n, Pending)
	n.Result = nil
	n.Error = nil
	n.Question = Question{}
}

// block marks all that depends on n as blocked.
func (d *draft) block(n *Node) {
	for _, i := range d.run.dependents[d.run.index[n.ID]] {
		if d.peek(i).State == Pending {
			d.move(d.edit(i), Blocked)
			d.block(d.peek(i))
		}
	}
}

// settle decides the run's state when no node will move on by itself.
func (d *draft) settle() {
	var failed, limited, waiting, unfinished bool
	for i := range d.run.Nodes {
		n := d.peek(i)
		unfinished = unfinished || n.State != Done
		waiting = waiting || n.State == AwaitingAnswer || n.State == AwaitingApproval || len(n.UnapprovedEdits()) > 0
		if n.State == FailedNode {
			limited = limited || n.Error.Kind == fault.Limit
			failed = failed || n.Error.Kind != fault.Limit
		}
	}
	switch {
	case d.State == Stopping:
		d.State = Interrupted
	case failed:
		d.State = Failed
	case limited:
		d.State = Limited
	case waiting || unfinished:
		d.State = Waiting
	case d.Spec.Only != "":
		d.State = Completed
	default:
		d.State = MovingBranch
		d.command(MoveBranch, "")
		return
	}
	d.command(Finish, "")
}
