package main

type archiveCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Force bool   `help:"Save uncommitted work under a ref instead of refusing; also archive a damaged run."`
}

func (c *archiveCmd) Run(a *app) error {
	e, err := a.engine()
	if err != nil {
		return err
	}
	defer e.Close()
	dir, err := e.Archive(a.ctx, c.Name, c.Force)
	if err == nil {
		a.printf("Archived %s. Its logs are in %s.\n", c.Name, dir)
	}
	return err
}
