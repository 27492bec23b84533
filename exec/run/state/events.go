package state

import (
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/providers"
)

// Event is something that happened. Its Go type's name is its name in the journal.
type Event interface {
	// reduce decides the event's disposition, and on Handled makes its changes in d.
	reduce(d *draft) Disposition
}

// Events returns one value of each type of event.
func Events() []Event {
	return []Event{
		RunStarted{}, RunResumed{}, GraphExtended{}, StopRequested{},
		BranchMoved{}, BranchRefused{}, PullRequestOpened{}, ReviewFinished{}, RunArchived{},
		NodeStarted{}, StepStarted{}, CallStarted{}, CallProgressed{}, CallFinished{}, GateFinished{}, WorkSaved{},
		NodeSucceeded{}, NodeFailed{}, NodeInterrupted{}, LimitHit{}, LimitLifted{},
		QuestionAsked{}, Answered{}, Approved{}, PhaseReset{},
	}
}

// RunStarted is the first event of every journal.
type RunStarted struct {
	Spec  *Spec    `json:"spec"`
	Graph []Vertex `json:"graph"`
	// Usage is that of the call that found the plan's phases, if this run made one.
	Usage providers.Usage `json:"usage,omitzero"`
	// The rest is carried over from an earlier run of the same name.
	PullRequest string   `json:"pullRequest,omitempty"`
	Worktree    string   `json:"worktree,omitempty"`
	Aside       []Vertex `json:"aside,omitempty"`
}

// RunResumed takes up a run that has stopped or crashed. Set fields replace the run's own.
type RunResumed struct {
	Jobs       int              `json:"jobs,omitempty"`
	Security   *dag.Security    `json:"security,omitempty"`
	Executor   dag.ExecutorKind `json:"executor,omitempty"`
	Priority   []string         `json:"providerPriority,omitempty"`
	BudgetUSD  float64          `json:"budgetUSD,omitempty"`
	DropReview bool             `json:"dropReview,omitempty"`
}

// GraphExtended adds to a run that is going, or that has ended. A node that it
// replaces is done again, as are its dependents; none of them may be under way.
type GraphExtended struct {
	// Phases are added to the plan, or replace those of the same ids.
	Phases []dag.Phase `json:"phases,omitempty"`
	// Graph holds the new vertices, and those whose needs change.
	Graph []Vertex `json:"graph"`
}

// StopRequested is a Ctrl-C or a signal.
type StopRequested struct{}

// BranchMoved says that the result branch holds the result.
type BranchMoved struct {
	Commit   string `json:"commit"`
	Worktree string `json:"worktree"`
}

// BranchRefused says that the result passed but its branch could not be moved.
type BranchRefused struct {
	Error *fault.Error `json:"error"`
}

// PullRequestOpened says that the result was published.
type PullRequestOpened struct {
	URL string `json:"url"`
}

// ReviewFinished is the end of a call that reviewed the result, however it ended.
type ReviewFinished struct {
	Usage providers.Usage `json:"usage"`
}

// RunArchived ends a run for good.
type RunArchived struct{}

// NodeStarted says that a queued node has been given a job.
type NodeStarted struct{}

// StepStarted says what a running node does next, and where.
type StepStarted struct {
	Step     Step   `json:"step"`
	Worktree string `json:"worktree,omitempty"`
}

// CallStarted is the start of an agent call.
type CallStarted struct {
	Step     Step   `json:"step"`
	Provider string `json:"provider"`
	Model    string `json:"model"`
	Effort   string `json:"effort,omitempty"`
}

// CallProgressed is news from a running call. It is shown, never stored.
type CallProgressed struct {
	Activity string  `json:"activity,omitempty"`
	CostUSD  float64 `json:"costUSD,omitempty"`
}

// CallFinished is the end of an agent call, however it ended.
type CallFinished struct {
	Session providers.Session  `json:"session"`
	Usage   providers.Usage    `json:"usage"`
	Failure *providers.Failure `json:"failure,omitempty"`
}

// GateFinished is the result of one gate.
type GateFinished struct {
	Command string       `json:"command"`
	Surface string       `json:"surface"`
	Passed  bool         `json:"passed"`
	Took    dag.Duration `json:"took"`
}

// WorkSaved says that work in a worktree was put under a ref before a reset.
type WorkSaved struct {
	Ref string `json:"ref"`
}

// NodeSucceeded says that a node passed its gates and has its record.
type NodeSucceeded struct {
	Result
}

// NodeFailed says that a node cannot go on without a person.
type NodeFailed struct {
	Error *fault.Error `json:"error"`
}

// NodeInterrupted says that a node stopped because it was told to.
type NodeInterrupted struct{}

// LimitHit says that a node must wait for a provider's usage limit.
type LimitHit struct {
	Provider string    `json:"provider"`
	Until    time.Time `json:"until"`
}

// LimitLifted says that a node that hit a limit has a provider again.
type LimitLifted struct{}

// QuestionAsked says that an agent needs a person's decision.
type QuestionAsked struct {
	Text string `json:"text"`
}

// Answered is a person's answer to a question.
type Answered struct {
	Text string `json:"text"`
}

// Approved is a person's approval of a finished phase, or of a node's test edits.
type Approved struct{}

// PhaseReset sets a phase's work aside, so that it and its dependents run again.
type PhaseReset struct {
	Force string `json:"force"`
}
