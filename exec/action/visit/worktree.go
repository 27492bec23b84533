// Package visit lets a person into a run: into its worktrees, and into its agents' sessions.
package visit

import (
	"cmp"
	"context"
	"os"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

// Worktree returns a phase's worktree. With no phase it returns the review
// worktree, or for an unfinished run that of a node that needs a person.
func Worktree(run *state.Run, phase string) (string, error) {
	if phase == "" {
		return existing(run, cmp.Or(run.Worktree, unfinishedWorktree(run)), "run "+run.Spec.Name)
	}
	n, err := store.FindNode(run, phase)
	if err != nil {
		return "", err
	}
	if n.Kind == state.ResultKind && n.State == state.Done {
		return existing(run, run.Worktree, n.Label())
	}
	return existing(run, n.Worktree, n.Label())
}

// unfinishedWorktree returns the worktree of the first node that has failed, or else of the first that has one.
func unfinishedWorktree(run *state.Run) string {
	first := ""
	for _, n := range run.Nodes {
		if n.Worktree != "" && n.State == state.FailedNode {
			return n.Worktree
		}
		first = cmp.Or(first, n.Worktree)
	}
	return first
}

// existing returns path if it is there, or can be checked out again for an unfinished node.
func existing(run *state.Run, path, owner string) (string, error) {
	for _, n := range run.Nodes {
		if path == "" || n.Worktree != path || n.Result != nil {
			continue
		}
		node := pool.Owner{Run: run.Spec.Name, Node: n.ID}
		if err := pool.Visit(context.Background(), path, node); err != nil {
			return "", err
		}
	}
	if _, err := os.Stat(path); err != nil {
		const none = "%s has no worktree: a phase keeps one only while it is unfinished, and a run from when it is done"
		return "", fault.New(fault.Other, none, owner).Then("phax status %s", run.Spec.Name)
	}
	return path, nil
}
