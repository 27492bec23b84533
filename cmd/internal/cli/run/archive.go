package run

import (
	"phax.dev/phax/cmd/internal/cli"
)

type ArchiveCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Force bool   `help:"Save uncommitted work under a ref instead of refusing; also archive a damaged run."`
}

func (c *ArchiveCmd) Run(env *cli.Env) error {
	e, err := env.Engine()
	if err != nil {
		return err
	}
	defer e.Close()
	dir, err := e.Archive(env.Ctx, c.Name, c.Force)
	if err == nil {
		env.Printf("Archived %s. Its logs are in %s.\n", c.Name, dir)
	}
	return err
}
