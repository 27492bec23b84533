package bundle

import (
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/run/heading"
	"phax.dev/phax/exec/run/state"
)

const leftOut = "[left out]"

// quietLog drops the lines that tell what an agent said and did: those from the heading of a call to
// that of a command. A log whose beginning is cut off may begin inside a call.
func quietLog(log string, inCall bool) string {
	var out strings.Builder
	for line := range strings.Lines(log) {
		kind := heading.KindOf(line)
		if !inCall || kind == heading.OfCall || kind == heading.OfCommand {
			out.WriteString(line)
		}
		if kind != heading.None {
			inCall = kind != heading.OfCommand
		}
	}
	return out.String()
}

// quiet returns an event less its prompts, questions, answers and excerpts of an agent's output.
func quiet(event state.Event) state.Event {
	hide := func(texts ...*string) {
		for _, text := range texts {
			if *text != "" {
				*text = leftOut
			}
		}
	}
	hidePrompts := func(phases []dag.Phase) {
		for i := range phases {
			hide(&phases[i].Prompt, &phases[i].Commit.Body)
		}
	}
	hideQuestions := func(graph []state.Vertex) {
		for i := range graph {
			hide(&graph[i].Question.Text, &graph[i].Question.Answer)
		}
	}
	switch e := event.(type) {
	case state.RunStarted:
		if e.Spec != nil {
			hide(&e.Spec.Plan.Context)
			hidePrompts(e.Spec.Plan.Phases)
		}
		hideQuestions(e.Graph)
	case state.GraphExtended:
		hidePrompts(e.Phases)
		hideQuestions(e.Graph)
	case state.CallFinished:
		if e.Failure != nil {
			hide(&e.Failure.Excerpt)
		}
	case state.NodeFailed:
		// A command's excerpt is in the log too; any other may quote an agent or a conflict.
		if e.Error != nil {
			hide(&e.Error.Detail)
		}
	case state.QuestionAsked:
		return state.QuestionAsked{Text: leftOut}
	case state.Answered:
		return state.Answered{Text: leftOut}
	}
	return event
}
