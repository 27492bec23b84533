package source

import (
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/parser"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/tree"
)

// Evaluate returns the data of a CUE or JSON file, and the files that it is made of.
// The data is nil after an error. root is the repository; both paths are absolute.
func Evaluate(root, path string, tags []string, found *diag.List) (data *tree.Node, files []string) {
	text, ok := Read(path, found)
	if !ok {
		return nil, nil
	}
	// It is valid CUE, but more likely a failed save, which must not pass for a project without gates.
	if strings.HasSuffix(path, ".json") && strings.TrimSpace(text) == "" {
		found.Errorf(diag.Pos{File: path}, "the file is empty; restore it, or write {}")
		return nil, nil
	}
	if strings.HasSuffix(path, ".yaml") || strings.HasSuffix(path, ".yml") {
		found.Errorf(diag.Pos{File: path}, "phax reads CUE, JSON and Markdown, not YAML")
		return nil, nil
	}
	file := Parse(path, text, found)
	if file == nil {
		return nil, nil
	}
	for _, tag := range tags {
		if key, _, _ := strings.Cut(tag, "="); !slices.Contains(tagNames(file), key) {
			found.Errorf(diag.Pos{File: path}, "-t sets %s, but the plan has no such @tag", key).
				Suggest(dag.Nearest(key, tagNames(file)))
			return nil, nil
		}
	}
	ctx, m := cuecontext.New(), &module{}
	var v cue.Value
	var err error
	// CUE's loader costs more than a small plan does, so a file that can do without it does.
	if len(tags) == 0 && !needsLoader(file, text) {
		v = ctx.BuildFile(file)
	} else {
		m = newModule(root, path)
		v, err = m.build(ctx, path, text, tags)
	}
	if err == nil {
		data, err = tree.FromCUE(path, v)
	}
	if len(m.refused) > 0 {
		*found = append(*found, m.refused...)
		return nil, nil
	}
	if err != nil {
		explain(path, v, err, found)
	}
	slices.Sort(m.files)
	return data, append([]string{path}, slices.Compact(m.files)...)
}

// Parse returns the syntax of text, the content of the file at path, or nil after an error.
func Parse(path, text string, found *diag.List) *ast.File {
	file, err := parser.ParseFile(path, text)
	if err != nil {
		explainSyntax(path, text, err, found)
		return nil
	}
	return file
}

func needsLoader(file *ast.File, text string) bool {
	// Only the standard library's paths have no dot.
	isForeign := func(spec *ast.ImportSpec) bool { return strings.Contains(spec.Path.Value, ".") }
	return strings.Contains(text, "@embed(") || slices.ContainsFunc(slices.Collect(file.ImportSpecs()), isForeign)
}
