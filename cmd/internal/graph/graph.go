// Package graph draws a plan's phases and needs.
package graph

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/eval/dag"
)

// Document is a plan's structure for scripts. Every key is always there.
type Document struct {
	Name   string  `json:"name"`
	Phases []phase `json:"phases"`
}

type phase struct {
	ID     string   `json:"id"`
	Title  string   `json:"title"`
	Needs  []string `json:"needs"`
	Model  string   `json:"model"`
	Effort string   `json:"effort"`
	Run    string   `json:"run,omitempty"`
	Files  files    `json:"files"`
	Commit commit   `json:"commit"`
}

type files struct {
	Create   []string `json:"create"`
	Edit     []string `json:"edit"`
	Optional []string `json:"optional"`
	Delete   []string `json:"delete,omitempty"`
}

type commit struct {
	Subject string `json:"subject"`
	Body    string `json:"body"`
}

// JSON returns the structure of plan.
func JSON(plan *dag.Plan) Document {
	list := func(items []string) []string { return append([]string{}, items...) }
	doc := Document{Name: plan.Name}
	for _, p := range plan.Phases {
		doc.Phases = append(doc.Phases, phase{
			ID:     p.ID,
			Title:  p.Title,
			Needs:  list(p.Needs),
			Model:  p.Model,
			Effort: p.Effort,
			Run:    p.Run.String(),
			Files:  files{list(p.Files.Create), list(p.Files.Edit), list(p.Files.Optional), p.Files.Delete},
			Commit: commit(p.Commit),
		})
	}
	return doc
}

// Text returns a table, with the phases in file order.
func Text(plan *dag.Plan) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(w, "PHASE\tDONE BY\tNEEDS\tTITLE")
	for _, p := range plan.Phases {
		by := p.Model + "/" + p.Effort
		if p.IsCommand() {
			by = "$ " + term.Line(p.Run.Argv[0])
		}
		needs := cmp.Or(strings.Join(p.Needs, ", "), "-")
		_, _ = fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", p.ID, by, needs, cmp.Or(term.Line(p.Title), "-"))
	}
	_ = w.Flush() // a Builder cannot fail
	return b.String()
}

// Mermaid returns a flowchart. Nodes are numbered, since an id like "end" is a keyword there.
func Mermaid(plan *dag.Plan) string {
	var b strings.Builder
	b.WriteString("flowchart TD\n")
	number := map[string]int{}
	for i, p := range plan.Phases {
		number[p.ID] = i
		fmt.Fprintf(&b, "  p%d[\"", i)
		for _, r := range label(p) {
			if strings.ContainsRune("\"#&<>`\\%$", r) {
				fmt.Fprintf(&b, "#%d;", r)
			} else {
				b.WriteRune(r)
			}
		}
		b.WriteString("\"]\n")
	}
	for i, p := range plan.Phases {
		for _, need := range p.Needs {
			fmt.Fprintf(&b, "  p%d --> p%d\n", number[need], i)
		}
	}
	return b.String()
}

// Dot returns a graph for Graphviz.
func Dot(plan *dag.Plan) string {
	var b strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	fmt.Fprintf(&b, "digraph %q {\n  node [shape=box];\n", plan.Name)
	for _, p := range plan.Phases {
		fmt.Fprintf(&b, "  %q [label=\"%s\"];\n", p.ID, escape.Replace(label(p)))
	}
	for _, p := range plan.Phases {
		for _, need := range p.Needs {
			fmt.Fprintf(&b, "  %q -> %q;\n", need, p.ID)
		}
	}
	return b.String() + "}\n"
}

func label(p dag.Phase) string {
	if p.Title == "" {
		return p.ID
	}
	return p.ID + ": " + term.Line(p.Title)
}
