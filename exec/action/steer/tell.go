// Package steer acts on a stored run for a person, whether or not another process drives it.
package steer

import (
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

// Word is what a person tells a node that waits.
type Word struct {
	// Noun names it in messages.
	Noun  string
	event state.Event
}

// Approval lets the dependents of a finished phase start, and accepts the test edits of a node's fixes.
func Approval() Word { return Word{Noun: "approval", event: state.Approved{}} }

// Answer goes into the session of a phase's agent.
func Answer(text string) Word { return Word{Noun: "answer", event: state.Answered{Text: text}} }

// Tell gives a word to a node that waits for it, and reports whether the run must be resumed to act on it.
func Tell(runs store.Store, run *state.Run, n *state.Node, word Word) (resume bool, err error) {
	name := run.Spec.Name
	sig := state.Signal{Node: n.ID, Event: word.event}
	if state.Reduce(run, sig).Disposition == state.Rejected {
		const unwanted = "%s is not waiting for your %s: its state is %s"
		return false, fault.New(fault.Invalid, unwanted, n.Label(), word.Noun, n.State).Then("phax status %s", name)
	}
	live, err := runs.Tell(name, sig)
	if err != nil {
		return false, err
	}
	return !live && run.State != state.ReviewOpen, nil
}
