package source

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/ast/astutil"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/parser"

	values "phax.dev/phax/cue"
	"phax.dev/phax/eval/tree"
	"phax.dev/phax/schemas"
)

// Schema returns a definition from a file of package schemas.
func Schema(file, definition string) *tree.Schema {
	return tree.NewSchema(compile(schemas.Files, "common.cue", file).LookupPath(cue.ParsePath(definition)))
}

// PlanSchema returns the definition of a finished plan.
func PlanSchema() *tree.Schema {
	definitions := compile(schemas.Files, "common.cue", "plan.cue", "rules/plan.cue")
	return tree.NewSchema(definitions.LookupPath(cue.ParsePath("#Plan")))
}

// OpenSchema returns a definition of package schemas whose structs all allow further fields.
func OpenSchema(definition string) *tree.Schema {
	names, err := fs.Glob(schemas.Files, "*.cue")
	must(err)
	files := parse(schemas.Files, names)
	for _, file := range files {
		astutil.Apply(file, nil, unclose)
	}
	return tree.NewSchema(evaluateAll(files).LookupPath(cue.ParsePath(strings.TrimPrefix(definition, "#"))))
}

// unclose removes the two things that close a struct: the # of a definition, and a call of close.
func unclose(c astutil.Cursor) bool {
	switch n := c.Node().(type) {
	case *ast.Ident:
		n.Name = strings.TrimPrefix(n.Name, "#")
	case *ast.CallExpr:
		if name, ok := n.Fun.(*ast.Ident); ok && name.Name == "close" {
			c.Replace(n.Args[0])
		}
	}
	return true
}

// Values returns the data of files that ship with phax, evaluated together.
func Values(files ...string) *tree.Node {
	n, err := tree.FromCUE("", compile(values.Files, files...))
	must(err)
	n.Place(tree.Builtin)
	return n
}

// compile evaluates only the files named, since start-up pays for each.
func compile(files embed.FS, names ...string) cue.Value { return evaluateAll(parse(files, names)) }

func parse(files embed.FS, names []string) []*ast.File {
	var parsed []*ast.File
	for _, name := range names {
		text, err := files.ReadFile(name)
		must(err)
		file, err := parser.ParseFile(name, text)
		must(err)
		parsed = append(parsed, file)
	}
	return parsed
}

func evaluateAll(files []*ast.File) cue.Value {
	inst := build.NewContext().NewInstance("", nil)
	for _, file := range files {
		if err := inst.AddSyntax(file); err != nil {
			must(err)
		}
	}
	v := cuecontext.New().BuildInstance(inst)
	must(v.Err())
	return v
}

// must stops on a mistake in phax's own embedded files, which any test would meet.
func must(err error) {
	if err != nil {
		panic(fmt.Sprintf("built-in CUE: %v", err))
	}
}
