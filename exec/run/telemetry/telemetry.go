// Package telemetry reports what a run does. It stays on the machine, and
// since none of its methods returns an error, it cannot fail a run.
package telemetry

import (
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// SystemTelemetry hears of everything that happens in a run.
type SystemTelemetry interface {
	Transition(Transition)
	AdapterCall(AdapterCall)
	GateResult(Source, state.GateFinished)
	Artifact(Artifact)
}

// Source is where something happened. Node is empty for the run itself.
type Source struct{ Run, Node string }

// Transition is a signal, and what it did to the state of its source.
type Transition struct {
	Source
	Event       string
	Disposition state.Disposition
	From, To    string
}

// AdapterCall is an agent call that has ended. A Failure is reported here and nowhere else.
type AdapterCall struct {
	Source
	Adapter, Model string
	Operation      state.Step
	Usage          providers.Usage
	Failure        *providers.Failure
}

// Artifact is something lasting that a run made.
type Artifact struct {
	Source
	Kind, Name string
}

// Report tells listener of a signal, before its transition is applied to run.
func Report(listener SystemTelemetry, run *state.Run, sig state.Signal, t state.Transition) {
	if _, transient := sig.Event.(state.CallProgressed); transient || t.Header.Spec == nil {
		return
	}
	at := Source{t.Header.Spec.Name, sig.Node}
	whole := Source{Run: t.Header.Spec.Name}
	event := state.Name(sig.Event)
	node := run.Node(sig.Node)
	if t.Disposition != state.Handled {
		from := string(run.State)
		if node != nil {
			from = stateOf(*node)
		}
		listener.Transition(Transition{at, event, t.Disposition, from, from})
		return
	}
	switch e := sig.Event.(type) {
	case state.CallFinished:
		listener.AdapterCall(AdapterCall{at, node.Provider, node.Model, node.Step, e.Usage, e.Failure})
	case state.GateFinished:
		listener.GateResult(at, e)
	case state.WorkSaved:
		listener.Artifact(Artifact{at, "saved-work", e.Ref})
	case state.NodeSucceeded:
		listener.Artifact(Artifact{at, "record", e.Record})
	case state.BranchMoved:
		listener.Artifact(Artifact{at, "branch", run.Spec.Branch()})
	}
	for _, n := range t.Nodes {
		from := string(state.Pending)
		if old := run.Node(n.ID); old != nil {
			from = stateOf(*old)
		}
		if to := stateOf(n); to != from {
			listener.Transition(Transition{Source{at.Run, n.ID}, event, t.Disposition, from, to})
		}
	}
	if t.Header.State != run.State {
		listener.Transition(Transition{whole, event, t.Disposition, string(run.State), string(t.Header.State)})
	}
}

func stateOf(n state.Node) string {
	if n.Step == "" {
		return string(n.State)
	}
	return string(n.State) + "/" + string(n.Step)
}
