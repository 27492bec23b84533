package main

import (
	"os"

	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

type pathCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Phase string `arg:"" optional:"" help:"A phase that is running, waiting or has failed."`
	JSON  bool   `name:"json" help:"Print JSON."`
}

func (c *pathCmd) Run(a *app) error {
	return a.withRun(c.Name, func(_ *engine.Engine, run *state.Run) error {
		path, err := worktreeOf(run, c.Phase)
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(a, struct {
				Path string `json:"path"`
			}{path})
		}
		a.printf("%s\n", path)
		return nil
	})
}

// worktreeOf returns a phase's worktree. With no phase it returns the review
// worktree, or for an unfinished run that of a node that needs a person.
func worktreeOf(run *state.Run, phase string) (string, error) {
	path, what := run.Worktree, "run "+run.Spec.Name
	if phase != "" {
		n, err := store.FindNode(run, phase)
		if err != nil {
			return "", err
		}
		if what = n.Label(); n.Kind != state.Final || n.State != state.Done {
			path = n.Worktree
		}
	} else if path == "" {
		for _, n := range run.Nodes {
			if n.Worktree != "" && (path == "" || n.State == state.Broken) {
				if path = n.Worktree; n.State == state.Broken {
					break
				}
			}
		}
	}
	if _, err := os.Stat(path); err != nil {
		return "", fault.New(fault.Other, "%s has no worktree: a phase keeps one only while it is unfinished, and a run from when it is done", what).
			Then("phax status %s", run.Spec.Name)
	}
	return path, nil
}
