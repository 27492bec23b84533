package record

import (
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
)

// TestEdit is a fix's change of a test without which the gates failed, with what a replay must know of it.
type TestEdit struct {
	state.TestEdit
	// Blob is the file as the fix left it. It is empty if the fix deleted it.
	Blob git.ID `json:"blob,omitempty"`
	// First says that the edit is part of the phase's first change, in which a replay cannot tell it from the rest.
	First bool `json:"first,omitempty"`
	// Absent says that this record's change lacks the edit, as when the work has landed. On another base it is back.
	Absent bool `json:"absent,omitempty"`
}

// presentEdits returns the test edits that the record's change holds.
func (r *Record) presentEdits() (edits []state.TestEdit) {
	for _, edit := range r.TestEdits {
		if !edit.Absent {
			edits = append(edits, edit.TestEdit)
		}
	}
	return edits
}
