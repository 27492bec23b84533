package setup

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/scaffold"
)

type SchemaPrintCmd struct {
	Format string `arg:"" enum:"${schemas}" help:"The kind of file."`
}

func (c *SchemaPrintCmd) Run(env *cli.Env) error {
	schema, err := scaffold.Schema(c.Format)
	if err == nil {
		_, err = env.Stdout.Write(schema)
	}
	return err
}
