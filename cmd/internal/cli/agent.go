package cli

import (
	"cmp"
	"time"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
)

// ChoiceOver returns the model and the effort that flags ask for, with the configured ones for what they leave out.
func ChoiceOver(configured dag.Choice, model, effort string) dag.Choice {
	return dag.Choice{Model: cmp.Or(model, configured.Model), Effort: cmp.Or(effort, configured.Effort)}
}

// NoteUpdate shows what an agent is doing in a call that the person waits for.
func (env *Env) NoteUpdate(update providers.Update) {
	if update.Activity != "" {
		env.Notef("  %s", term.Line(update.Activity))
	}
}

// NoteRetry shows why such a call is made again.
func (env *Env) NoteRetry(failure string, _ time.Duration) {
	env.Notef("  %s; trying again", term.Line(failure))
}
