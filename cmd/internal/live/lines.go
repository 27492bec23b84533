package live

import (
	"fmt"

	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/view"
)

// Line says what a signal did to a run, or "" if that is not worth a line.
// It is one line whatever an agent wrote, so that no text can pass for phax's own.
func Line(run *state.Run, sig state.Signal, t state.Transition) string {
	if t.Disposition != state.Handled {
		return ""
	}
	if _, ok := sig.Event.(state.StopRequested); ok {
		return "stopping: work so far is being saved"
	}
	if n := run.Node(sig.Node); n != nil {
		if news := newsOf(view.NodeOf(run, *n), sig.Event); news != "" {
			return n.ID + ": " + term.Line(news)
		}
	}
	return ""
}

func newsOf(n *view.Node, event state.Event) string {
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
		line := fmt.Sprintf("%s in %s", e.Outcome, show.Span(n.Elapsed()))
		if n.PaidUSD() > 0 {
			line += ", " + report.Money(n.PaidUSD())
		}
		if n.Request != nil {
			line += "; waiting for: " + n.Request.Next
		}
		return line
	case state.NodeFailed:
		return "failed: " + e.Error.Message
	case state.LimitHit:
		return view.AtLimit(e.Provider, e.Until)
	case state.QuestionAsked:
		return fmt.Sprintf("needs a decision: %s; waiting for: %s", e.Text, n.Request.Next)
	case state.Approved:
		return "approved"
	case state.Answered:
		return "answered"
	}
	return ""
}
