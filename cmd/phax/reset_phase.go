package main

import "strings"

type resetPhaseCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Phase string `arg:"" optional:"" help:"The phase; by default, those that failed."`
	Yes   bool   `short:"y" help:"Accepted for old scripts; nothing is lost, so phax never asks."`
}

func (c *resetPhaseCmd) Run(a *app) error {
	e, err := a.engine()
	if err != nil {
		return err
	}
	defer e.Close()
	ids, err := e.Reset(c.Name, c.Phase)
	if err == nil {
		a.printf("Reset %s. The work so far stays under refs/phax/.\nNext: phax resume %s\n", strings.Join(ids, ", "), c.Name)
	}
	return err
}
