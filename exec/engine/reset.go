package engine

import (
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

// Reset sets a phase's work aside, so that it and its dependents are done again.
// With no id it resets the phases that failed. It returns the nodes that it reset.
func (e *Engine) Reset(name, id string) ([]string, error) {
	journal, err := e.Store.Open(name)
	if err != nil {
		return nil, err
	}
	defer journal.Close()
	ids, err := nodesToReset(journal.Run, id)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		reset := state.Signal{Node: id, Event: state.PhaseReset{Force: newForceToken(journal.Run)}}
		if _, err := journal.Dispatch(reset); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

func nodesToReset(run *state.Run, id string) (ids []string, err error) {
	if id != "" {
		n, err := store.FindNode(run, id)
		if err != nil {
			return nil, err
		}
		return []string{n.ID}, nil
	}
	for _, n := range run.Nodes {
		if n.State == state.FailedNode {
			ids = append(ids, n.ID)
		}
	}
	if len(ids) == 0 {
		name := run.Spec.Name
		return nil, fault.New(fault.Invalid, "no phase of %s has failed, so name the one to reset", name).
			Then("phax status %s", name)
	}
	return ids, nil
}
