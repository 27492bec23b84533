package source

import (
	"embed"
	"fmt"

	"cuelang.org/go/cue"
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

// Values returns the data of files that ship with phax, evaluated together.
func Values(files ...string) *tree.Node {
	n, err := tree.FromCUE("", compile(values.Files, files...))
	must(err)
	n.Place(tree.Builtin)
	return n
}

// compile evaluates only the files named, since start-up pays for each.
func compile(files embed.FS, names ...string) cue.Value {
	inst := build.NewContext().NewInstance("", nil)
	for _, name := range names {
		text, err := files.ReadFile(name)
		must(err)
		file, err := parser.ParseFile(name, text)
		must(err)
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
