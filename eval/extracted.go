package eval

import (
	"cmp"
	"path/filepath"
	"slices"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/markdown"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
)

// textsBeside returns the file in which the TypeScript phax leaves the text of a phax-plan.json's phases.
func textsBeside(path string) string { return filepath.Join(filepath.Dir(path), "plan.md") }

// fromExtracted turns the data of a phax-plan.json into that of a plan.
func (c *compiler) fromExtracted(n *tree.Node, files []string) (*tree.Node, []string) {
	before := len(c.found)
	source.Schema("plan.cue", "#ExtractedPlan").Complete(n, "the plan", &c.found)
	if len(c.found) > before {
		return nil, nil
	}
	given := func(n *tree.Node) *tree.Node {
		if n.Text() == "" {
			return nil
		}
		return n
	}
	texts, beside := map[string]*tree.Node{}, textsBeside(files[0])
	var written *tree.Node
	if slices.ContainsFunc(n.Get("phases").All(), func(p *tree.Node) bool { return p.Get("prompt") == nil }) {
		if text, ok := source.Read(beside, new(diag.List)); ok {
			written = markdown.Plan(beside, text, &c.found)
			files = append(files, beside)
		}
		for _, phase := range written.Get("phases").All() {
			texts[phase.Key] = phase.Get("prompt")
		}
	}
	phases, seen := tree.Struct(n.Get("phases").KeyPos()), map[string]*tree.Node{}
	var needs *tree.Node
	for _, p := range n.Get("phases").All() {
		id, at := p.Get("id"), p.Get("id").Pos()
		prompt := cmp.Or(p.Get("prompt"), texts[id.Text()])
		if first := seen[id.Text()]; first != nil {
			c.found.Errorf(at, "two phases have the id %s", id.Text()).Also = first.Pos()
			return nil, nil
		} else if prompt == nil {
			c.found.Errorf(at, "phase %s has no prompt here, and %s has no such phase", id.Text(), diag.Short(beside))
			return nil, nil
		}
		phases.With(id.Text(), tree.Struct(at).
			With("title", p.Get("title")).With("prompt", prompt).With("needs", needs).With("commit", p.Get("commit")).
			With("model", given(p.Get("model"))).With("effort", given(p.Get("effort"))).
			With("files", tree.Struct(at).
				With("create", p.Get("plannedFilesToCreate")).With("edit", p.Get("plannedFilesToEdit")).
				With("optional", p.Get("optionalFilesToEdit")).With("delete", p.Get("plannedFilesToDelete"))))
		seen[id.Text()] = id
		needs = tree.List(at, id)
	}
	run := n.Get("run")
	return tree.Struct(n.Pos()).
		With("name", run.Get("shortName")).
		With("title", run.Get("title")).
		With("requiredCommands", run.Get("requiredCommands")).
		With("context", cmp.Or(run.Get("context"), written.Get("context"))).
		With("phases", phases), files
}
