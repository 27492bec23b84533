// Command baseline is what bench holds phax against. With no argument it is an empty program
// that links the required libraries. Given a plan, it is bare CUE: it unifies the plan with
// its schema, and exports it.
package main

import (
	"io/fs"
	"os"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/load"
	_ "github.com/alecthomas/kong"
	"github.com/charmbracelet/log"
	_ "github.com/sourcegraph/conc"

	"phax.dev/phax/schemas"
)

func main() {
	if len(os.Args) < 2 {
		return
	}
	if err := export(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func export(path string) error {
	ctx := cuecontext.New()
	common, err := fs.ReadFile(schemas.Files, "common.cue")
	if err != nil {
		return err
	}
	definitions, err := fs.ReadFile(schemas.Files, "plan.cue")
	if err != nil {
		return err
	}
	schema := ctx.CompileBytes(definitions, cue.Scope(ctx.CompileBytes(common))).LookupPath(cue.ParsePath("#Plan"))
	_, err = schema.Unify(ctx.BuildInstance(load.Instances([]string{path}, nil)[0])).MarshalJSON()
	return err
}
