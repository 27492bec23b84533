package draft

import (
	"cmp"
	"fmt"
	"strings"
)

const draftTask = "Draft a phax plan for the goal below. Read as much of this repository as you need. " +
	"You cannot change it, and nobody can answer questions: put what you assume in a comment at the top of the plan."

const answerForm = "End your last message with the whole plan in one fenced block that starts with ```cue."

func (d Drafter) brief(goal string) string {
	var list strings.Builder
	gates, _ := d.Project.Gates("") // With several profiles, vet will ask for one.
	for _, gate := range gates {
		fmt.Fprintf(&list, "- %v\n", gate.Command)
	}
	return fmt.Sprintf("%s %s\n\n# The goal\n\n%s\n\n# The project's gates\n\n%s\n%s\n",
		draftTask, answerForm, goal, cmp.Or(list.String(), "There are none.\n"), d.Guide)
}

func mendPrompt(problem error) string {
	return fmt.Sprintf("phax vet refuses that plan:\n\n%v\n\nMend it. %s", problem, answerForm)
}

// recap is for an agent that does not remember its last draft.
func recap(brief, last string) string {
	return fmt.Sprintf("%s\n\nYour last draft was:\n\n%s\n", brief, last)
}

// planIn returns the last block of CUE in a message, or else the whole message, or "" if that is no plan.
// The block ends at the first fence that is not indented, since a prompt in it may hold fences too.
func planIn(message string) string {
	text := "\n" + strings.ReplaceAll(message, "\r\n", "\n") + "\n"
	start := strings.LastIndex(text, "\n```cue")
	if start < 0 {
		start = strings.Index(text, "\n```")
	}
	if start >= 0 {
		_, text, _ = strings.Cut(text[start+1:], "\n")
		text, _, _ = strings.Cut(text, "\n```")
	}
	if !strings.Contains(text, "phases") {
		return ""
	}
	return strings.TrimSpace(text) + "\n"
}
