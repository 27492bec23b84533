package extract

import (
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/format"
	"cuelang.org/go/cue/literal"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/markdown"
)

// CUE returns a chain of agent phases as a person would write it. An approval is
// not carried over, since it was given to another text.
func CUE(plan *dag.Plan, extras markdown.Extras) ([]byte, error) {
	var w writer
	w.text("name", plan.Name)
	w.text("title", plan.Title)
	if plan.Status != "" {
		w.text("status", "Draft")
	}
	w.text("sourceSpec", extras.SourceSpec)
	w.text("gateProfile", extras.GateProfile)
	w.text("model", plan.Model)
	w.text("effort", plan.Effort)
	w.list("requiredCommands", plan.RequiredCommands)
	w.text("context", plan.Context)
	for _, p := range plan.Phases {
		id := p.ID
		if ast.StringLabelNeedsQuoting(id) {
			id = literal.Label.Quote(id)
		}
		w.WriteString("\nphases: " + id + ": {\n")
		w.text("title", p.Title)
		w.list("needs", p.Needs)
		if p.Model != plan.Model {
			w.text("model", p.Model)
		}
		if p.Effort != plan.Effort {
			w.text("effort", p.Effort)
		}
		w.text("prompt", p.Prompt)
		w.list("files: create", p.Files.Create)
		w.list("files: edit", p.Files.Edit)
		w.list("files: optional", p.Files.Optional)
		w.list("files: delete", p.Files.Delete)
		w.text("commit: subject", p.Commit.Subject)
		w.text("commit: body", p.Commit.Body)
		w.WriteString("}\n")
	}
	return format.Source([]byte(w.String()))
}

// writer writes fields, and leaves out the empty ones.
type writer struct{ strings.Builder }

func (w *writer) text(label, text string) {
	if text != "" {
		w.WriteString(label + ": " + literal.String.WithOptionalTabIndent(1).Quote(text) + "\n")
	}
}

func (w *writer) list(label string, items []string) {
	if len(items) == 0 {
		return
	}
	var quoted []string
	for _, item := range items {
		quoted = append(quoted, literal.String.Quote(item))
	}
	line := strings.Join(quoted, ", ")
	if len(line) > 80 {
		line = "\n" + strings.Join(quoted, ",\n") + ",\n"
	}
	w.WriteString(label + ": [" + line + "]\n")
}
