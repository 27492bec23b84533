package state

import (
	"slices"
	"strings"

	"phax.dev/phax/exec/fault"
)

// Approvals are the keys of all that a person has approved of one node, with spaces between them.
type Approvals string

func (a Approvals) has(key string) bool { return slices.Contains(strings.Fields(string(a)), key) }

func (a Approvals) with(key string) Approvals {
	if a.has(key) {
		return a
	}
	return Approvals(strings.TrimSpace(string(a) + " " + key))
}

// approvalKey names a phase's work, so that other work needs another approval.
func (r Result) approvalKey() string { return r.WorkID + r.Output }

// TestEdit is a fix's change of a test, or of test settings, without which the gates fail.
type TestEdit struct {
	Path string `json:"path"`
	// Key names the changed lines, wherever in the file they are. An approval is for that key.
	Key string `json:"key"`
	// Diff is bounded and masked.
	Diff string `json:"diff,omitempty"`
}

// UnapprovedEdits returns the test edits of a finished node that the run's result waits for.
func (n *Node) UnapprovedEdits() []TestEdit {
	if n.Result == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(n.Result.TestEdits), func(e TestEdit) bool { return n.Approved.has(e.Key) })
}

func (n *Node) approveEdits() {
	for _, edit := range n.Result.TestEdits {
		n.Approved = n.Approved.with(edit.Key)
	}
}

// diffOf shows the first few of edits.
func diffOf(edits []TestEdit) string {
	var diffs []string
	for _, edit := range edits {
		diffs = append(diffs, edit.Diff)
	}
	return strings.Join(fault.FirstFew(diffs), "\n")
}
