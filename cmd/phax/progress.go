package main

import (
	"fmt"
	"time"

	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/state"
	"phax.dev/phax/exec/status"
)

// watch shows the runs' progress on stderr until stop is called.
func (a *app) watch(_ *engine.Engine, runs []*engine.Run) (stop func()) {
	for _, run := range runs {
		prefix := ""
		if len(runs) > 1 {
			prefix = run.Spec().Name + "/"
		}
		run.Observe = func(r *state.Run, sig state.Signal, t state.Transition) {
			if n := r.Node(sig.Node); n != nil && t.Disposition == state.Handled {
				if line := progressLine(r, *n, sig.Event); line != "" {
					a.notef("%s%s: %s", prefix, n.ID, line)
				}
			}
		}
	}
	return func() {}
}

// progressLine says what an event did to a node, or "" if that is not worth a line.
func progressLine(run *state.Run, n state.Node, event state.Event) string {
	switch e := event.(type) {
	case state.StepStarted:
		if e.Step == state.Setup || e.Step == state.Work {
			return string(e.Step)
		}
	case state.CallStarted:
		return fmt.Sprintf("%s with %s (%s)", e.Step, e.Provider, e.Model)
	case state.CallFinished:
		if e.Failure != nil {
			return "the call failed: " + e.Failure.Message
		}
	case state.GateFinished:
		if !e.Passed {
			return "gate failed: " + e.Command
		}
	case state.WorkSaved:
		return "earlier work is saved as " + e.Ref
	case state.NodeSucceeded:
		line := fmt.Sprintf("%s in %s", e.Outcome, status.Elapsed(n).Round(100*time.Millisecond))
		if request := run.Request(n); request != nil {
			line += "; waiting for: " + request.Next
		}
		return line
	case state.NodeFailed:
		return "failed: " + e.Error.Message
	case state.LimitHit:
		if e.Until.IsZero() {
			return e.Provider + " is at its usage limit"
		}
		return e.Provider + " is at its usage limit until " + e.Until.Local().Format("Jan 2 15:04 MST")
	case state.QuestionAsked:
		return fmt.Sprintf("needs a decision: %s\nwaiting for: %s", e.Text, run.Request(n).Next)
	}
	return ""
}
