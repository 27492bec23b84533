// Package state is the state machine of a run and its nodes. It does no I/O:
// Reduce says what an event means, and others store it and carry out the commands.
package state

import (
	"slices"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/providers"
)

// RunState is the state of a run as a whole.
type RunState string

// The states of a run.
const (
	Created      RunState = "created"
	Running      RunState = "running"
	Stopping     RunState = "stopping"
	MovingBranch RunState = "moving_branch"
	ReviewOpen   RunState = "review_open"
	Completed    RunState = "completed"
	Waiting      RunState = "waiting"
	Limited      RunState = "limited"
	Failed       RunState = "failed"
	Interrupted  RunState = "interrupted"
	Archived     RunState = "archived"
)

// Live reports whether a process is at work on a run in this state.
func (s RunState) Live() bool { return s == Running || s == Stopping || s == MovingBranch }

// NodeState is the state of a phase, a join or the result.
type NodeState string

// The states of a node.
const (
	Pending          NodeState = "pending"
	Queued           NodeState = "queued"
	RunningNode      NodeState = "running"
	AwaitingLimit    NodeState = "awaiting_limit"
	AwaitingAnswer   NodeState = "awaiting_answer"
	AwaitingApproval NodeState = "awaiting_approval"
	Done             NodeState = "done"
	FailedNode       NodeState = "failed"
	Blocked          NodeState = "blocked"
)

// busy reports whether a node in this state will move on without a person.
func (s NodeState) busy() bool { return s == Queued || s == RunningNode || s == AwaitingLimit }

// Step is what a running node is doing.
type Step string

// The steps. Agents and commands see the last five as PHAX_STEP.
const (
	Checkout Step = "checkout"
	Setup    Step = "setup"
	Gates    Step = "gates"
	Commit   Step = "commit"
	Work     Step = "work"
	Fix      Step = "fix"
	Handoff  Step = "handoff"
	Merge    Step = "merge"
	Review   Step = "review"
)

// Outcome says how much of a finished node had to be done.
type Outcome string

// The outcomes.
const (
	Cached   Outcome = "cached"
	Replayed Outcome = "replayed"
	Ran      Outcome = "ran"
)

// Spec is what a run was started with.
type Spec struct {
	Name   string     `json:"name"`
	Plan   dag.Plan   `json:"plan"`
	Config dag.Config `json:"config"`
	// Base is the commit that the run starts from, and BaseTree its tree.
	Base     string `json:"base"`
	BaseTree string `json:"baseTree"`
	// BaseBranch is the branch that was checked out, if the base is its tip.
	BaseBranch string `json:"baseBranch,omitempty"`
	// Command is the command line that compiles the plan again.
	Command   string   `json:"command"`
	Only      string   `json:"only,omitempty"`
	Priority  []string `json:"providerPriority,omitempty"`
	BudgetUSD float64  `json:"budgetUSD,omitempty"`
	// Jobs is the --jobs flag, if it was given. Unlike the config's jobs, it bounds a fleet too.
	Jobs int `json:"jobs,omitempty"`
	// DropReview lets the branch move over a person's work, which is saved first.
	DropReview bool `json:"dropReview,omitempty"`
	// Regate has every node checked again, whatever it has passed before.
	Regate bool `json:"regate,omitempty"`
}

// Branch returns the name of the run's result branch.
func (s *Spec) Branch() string { return "phax/" + s.Name }

// Result is what a finished node leaves for its dependents.
type Result struct {
	Outcome Outcome `json:"outcome"`
	Commit  string  `json:"commit"`
	Tree    string  `json:"tree"`
	WorkID  string  `json:"workId"`
	// Output tells apart the changes that one command can make.
	Output string `json:"output,omitempty"`
	// Record is the commit that holds the node's record.
	Record string `json:"record"`
	// Provider and Model did the work, in this run or an earlier one.
	Provider string `json:"provider,omitempty"`
	Model    string `json:"model,omitempty"`
	// Flags are what a reviewer should know, such as deviations from the planned files.
	Flags []string `json:"flags,omitempty"`
	// TestEdits hold the run's result back until a person approves them. The node's dependents go on.
	TestEdits []TestEdit `json:"testEdits,omitempty"`
}

// Question is what an agent asked, with a person's answer once there is one. An
// answer with no text before it is a person's word to a node that failed.
type Question struct {
	Text   string `json:"text"`
	Answer string `json:"answer,omitempty"`
}

// Node is a vertex of the run with its state.
type Node struct {
	Vertex
	State NodeState `json:"state"`
	Step  Step      `json:"step,omitempty"`
	// Try counts the node's starts. A signal from an earlier try is stale.
	Try int `json:"try"`
	// Calling is set while an agent call runs.
	Calling  bool              `json:"calling,omitempty"`
	Provider string            `json:"provider,omitempty"`
	Model    string            `json:"model,omitempty"`
	Effort   string            `json:"effort,omitempty"`
	Session  providers.Session `json:"session,omitzero"`
	Worktree string            `json:"worktree,omitempty"`
	Usage    providers.Usage   `json:"usage"`
	Started  time.Time         `json:"started,omitzero"`
	Ended    time.Time         `json:"ended,omitzero"`
	// Until is when the usage limit that the node waits for ends.
	Until  time.Time    `json:"until,omitzero"`
	Result *Result      `json:"result,omitempty"`
	Error  *fault.Error `json:"error,omitempty"`

	// unmet counts the needs that are not done.
	unmet int
}

// Header is the part of a run's state that belongs to no node.
type Header struct {
	State   RunState
	Spec    *Spec
	Started time.Time
	Updated time.Time
	Usage   providers.Usage
	// Commit is the tip that the run gave its branch.
	Commit string
	// Worktree is the review worktree.
	Worktree    string
	PullRequest string
	// Aside holds what people decided about the phases that --only left out.
	Aside []Vertex
	// Error is a failure of the run that is no node's.
	Error *fault.Error

	// busy counts the nodes that will move on without a person.
	busy int
}

// Run is the whole state of a run.
type Run struct {
	Header
	// Nodes are in the plan's order, followed by the joins, the result, and any that were added since.
	Nodes []Node

	index      map[string]int
	dependents [][]int
}

// New returns a run that has not started.
func New() *Run { return &Run{Header: Header{State: Created}} }

// Node returns the node with the given id, or nil.
func (r *Run) Node(id string) *Node {
	if i, ok := r.index[id]; ok {
		return &r.Nodes[i]
	}
	return nil
}

// Apply makes a transition that Reduce returned for r.
func (r *Run) Apply(t Transition) {
	if t.Disposition != Handled {
		return
	}
	if t.graph != nil {
		*r = *t.graph
	}
	r.Header = t.Header
	for _, n := range t.Nodes {
		r.Nodes[r.index[n.ID]] = n
	}
}

// Index returns a node's place in Nodes.
func (r *Run) Index(id string) int { return r.index[id] }

// Decided returns the vertices on which people have decided something, those that --only left out too.
func (r *Run) Decided() []Vertex {
	decided := slices.Clone(r.Aside)
	for _, n := range r.Nodes {
		if n.Approved != "" || n.Force != "" || n.Question != (Question{}) {
			decided = append(decided, n.Vertex)
		}
	}
	return decided
}
