package run

import (
	"strings"

	"phax.dev/phax/cmd/internal/cli"
)

type ResetPhaseCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Phase string `arg:"" optional:"" help:"The phase; by default, those that failed."`
	Yes   bool   `short:"y" help:"Accepted for old scripts; nothing is lost, so phax never asks."`
}

func (c *ResetPhaseCmd) Run(env *cli.Env) error {
	e, err := env.Engine()
	if err != nil {
		return err
	}
	defer e.Close()
	ids, err := e.Reset(c.Name, c.Phase)
	if err == nil {
		env.Printf("Reset %s. The work so far stays under refs/phax/.\n", strings.Join(ids, ", "))
		env.Printf("Next: phax resume %s\n", c.Name)
	}
	return err
}
