package setup

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/scaffold"
	"phax.dev/phax/eval"
)

type SchemaUpgradeCmd struct {
	JSON bool `name:"json" help:"Print the files that changed as JSON."`
}

// Help is called by kong.
func (c *SchemaUpgradeCmd) Help() string {
	return `Writes phax.schema.json, for the "$schema" key of phax.json. Unless the config is phax.json and
there is no cue.mod, it also writes phax.dev/schemas and phax.dev/presets under cue.mod/gen,
where CUE's language server finds them. phax itself needs none of these files.`
}

func (c *SchemaUpgradeCmd) Run(env *cli.Env) error {
	changed, err := scaffold.UpgradeSchemas(eval.Root("."))
	if err != nil {
		return err
	}
	if c.JSON {
		return cli.PrintJSON(env, changed)
	}
	for _, name := range changed {
		env.Printf("%s\n", name)
	}
	if len(changed) == 0 {
		env.Notef("the schemas are up to date")
	} else {
		env.Notef("Next: commit these files")
	}
	return nil
}
