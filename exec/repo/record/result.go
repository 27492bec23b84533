package record

import "phax.dev/phax/exec/run/state"

// Result returns what the node's dependents need of r.
func (r *Record) Result(outcome state.Outcome) state.Result {
	return state.Result{
		Outcome:   outcome,
		Commit:    string(r.Commit),
		Tree:      string(r.Tree),
		WorkID:    r.WorkID,
		Output:    r.Output,
		Record:    string(r.ID),
		Provider:  r.Provider,
		Model:     r.Model,
		Flags:     r.Flags,
		TestEdits: r.presentEdits(),
	}
}
