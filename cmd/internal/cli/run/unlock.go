package run

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/exec/action/steer"
)

type UnlockCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Force bool   `help:"Stop the process that holds the run. The run can be resumed."`
}

func (c *UnlockCmd) Run(env *cli.Env) error {
	e, err := env.Engine()
	if err != nil {
		return err
	}
	defer e.Close()
	stopped, err := steer.Unlock(e.Store, c.Name, c.Force)
	switch {
	case err != nil:
		return err
	case stopped == 0:
		env.Printf("%s is not locked. A lock ends with its process, so none goes stale.\n", c.Name)
	default:
		env.Printf("Stopped process %d.\nNext: phax resume %s\n", stopped, c.Name)
	}
	return nil
}
