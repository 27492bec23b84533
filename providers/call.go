// Package providers defines what phax asks of an agent CLI and what it gets back.
// An adapter describes a process and reads its output; it never starts one.
package providers

import (
	"cmp"
	"time"

	"phax.dev/phax/eval/dag"
)

// Request is one call to an agent.
type Request struct {
	Prompt string
	// Session is the agent session to go on in; the zero value starts a new one.
	Session Session
	// Commands are the gates, which the agent may run even if security.agentCommands is set.
	Commands []dag.Command
	Access   Access
	// Schema, if set, is a JSON Schema that the final message must meet.
	Schema []byte
	// BudgetUSD is what this call may spend; zero for no limit.
	BudgetUSD float64
}

// Access says what a call may do to its folder.
type Access int

// The levels of access.
const (
	ReadWrite Access = iota
	ReadOnly
	NoTools
)

// Session identifies a conversation with one provider.
type Session struct {
	ID string `json:"id"`
	// Counted is what was reported so far, for CLIs whose usage adds up over resumes.
	Counted Usage `json:"counted,omitzero"`
}

// AtLeastZero drops the negative figures that a gateway may report for "unknown". They would add to the budget.
func (u Usage) AtLeastZero() Usage {
	return Usage{max(0, u.Input), max(0, u.Output), max(0, u.CacheRead), max(0, u.CacheWrite), max(0, u.CostUSD)}
}

// Update is news from a call that is still running. Unset fields are unchanged.
type Update struct {
	// Session is set as soon as the id is known, so that a crash can resume it.
	Session string
	// Activity is one short line on what the agent is doing.
	Activity string
	// CostUSD estimates the call's cost so far. It comes only with a tool call,
	// so that a budget never cuts off an agent that has finished.
	CostUSD float64
	// RanCommand says that the CLI has run a command of the agent's.
	RanCommand bool
}

// Denials are what an agent tried, and its CLI did not allow.
type Denials struct {
	// Commands counts those that agentCommands does not list, and Tools all that a deny rule covers.
	Commands int `json:"commands,omitempty"`
	Tools    int `json:"tools,omitempty"`
	// First is the first of them, in a few words.
	First string `json:"first,omitempty"`
}

// Plus returns the denials of d and then of e.
func (d Denials) Plus(e Denials) Denials {
	return Denials{d.Commands + e.Commands, d.Tools + e.Tools, cmp.Or(d.First, e.First)}
}

// Outcome is how a call ended.
type Outcome struct {
	// Message is the agent's last message.
	Message string
	Session Session
	// Usage is this call's own share, also when it failed or was stopped.
	Usage   Usage
	Denials Denials
	// Failure is nil when the agent finished.
	Failure *Failure
}

// Failure is a call that did not finish, classified on structured fields only.
type Failure struct {
	Kind    FailureKind `json:"kind"`
	Message string      `json:"message"`
	// ResetsAt is when a usage limit ends; zero if the CLI did not say.
	ResetsAt time.Time `json:"resetsAt,omitzero"`
	ExitCode int       `json:"exitCode"`
	// Excerpt is a bounded, masked piece of the CLI's output.
	Excerpt string `json:"excerpt,omitempty"`
}

// FailureKind tells the runner what to do about a failure.
type FailureKind string

// The kinds of failure.
const (
	// Passing is an overload, a server error or a plain rate limit: worth a retry.
	Passing    FailureKind = "passing"
	UsageLimit FailureKind = "usage_limit"
	OverBudget FailureKind = "budget"
	// NoSession means that the session to resume is gone or full: start a new one.
	NoSession FailureKind = "no_session"
	Login     FailureKind = "login"
	TimedOut  FailureKind = "timeout"
	Fatal     FailureKind = "fatal"
)
