package work

import (
	"errors"
	"fmt"
	"strings"

	"phax.dev/phax/exec/fault"
)

// Refusal is an error that is the work's fault, not phax's, and that an agent may be able to mend.
type Refusal struct {
	Why string
	// Output shows the cause, or says how to mend it.
	Output string
	// OutsideTree says that mending it leaves the work's tree as it is.
	OutsideTree bool
	// NoFix says that its cause is in the settings, which no agent can mend.
	NoFix bool
	// TimedOut says that a command ran out of time.
	TimedOut bool
}

func (r *Refusal) Error() string { return r.Why }

// IsRefusal reports whether err is, or holds, a Refusal.
func IsRefusal(err error) bool {
	_, ok := errors.AsType[*Refusal](err)
	return ok
}

// AsFault turns a Refusal into a stop of the given kind, and leaves other errors alone.
func AsFault(err error, kind fault.Kind) error {
	if r, ok := errors.AsType[*Refusal](err); ok {
		return fault.New(kind, "%s", r.Why).Showing(r.Output)
	}
	return err
}

// GiveUp fails the node for a refusal that stands. A resume then has all its fix attempts again.
func (w *Work) GiveUp(cause *Refusal) error {
	w.Fixes = 0
	if err := w.Save(); err != nil {
		return err
	}
	// The pool may remove the folder to save disk, and the command then makes it again.
	const advice = "the work is in %s (phax path %s %s): " +
		"mend it there and resume, or correct the plan or config and run it again"
	return fault.New(fault.Gates, "%s", cause.Why).
		AdviseLocally(advice, w.Slot.Path, w.Job.Run, w.Job.Node.ID).
		Showing(w.WithDenials(cause.Output))
}

// WithDenials adds to text what the agent was not allowed, which may be why its work falls short.
func (w *Work) WithDenials(text string) string {
	var kinds []string
	if w.Denials.Commands > 0 {
		kinds = append(kinds, fmt.Sprintf("%d by security.agentCommands", w.Denials.Commands))
	}
	if w.Denials.Tools > 0 {
		kinds = append(kinds, fmt.Sprintf("%d by the permission rules of its CLI", w.Denials.Tools))
	}
	if kinds == nil {
		return text
	}
	counts := strings.Join(kinds, " and ")
	denials := fmt.Sprintf("the agent met denials: %s; the first was `%s`", counts, w.Denials.First)
	return strings.TrimSpace(text + "\n" + denials)
}
