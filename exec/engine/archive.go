package engine

import (
	"context"
	"os"
	"slices"
	"strings"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// Archive removes a run's worktrees and frees its name; its branch and records stay.
// Unsaved work is refused, or with force saved under refs. It returns the run's new folder.
func (e *Engine) Archive(ctx context.Context, name string, force bool) (string, error) {
	if err := e.Store.Check(name); err != nil {
		return "", err
	}
	journal, err := e.Store.Lock(name)
	if err != nil {
		return "", err
	}
	defer journal.Close()
	if err := journal.Load(); err != nil && !force {
		return "", err
	}
	// The last run takes the free worktrees with it: nobody is left to keep them warm for.
	last := !slices.ContainsFunc(e.Store.Names(), func(other string) bool { return other != name })
	goes := func(o pool.Owner) bool { return o.Run == name || last && o == pool.Owner{} }
	slots, err := e.Runner.Pool().Kept(ctx, goes)
	if err != nil {
		return "", err
	}
	for _, s := range slots {
		if err := s.EndProcesses(); err != nil {
			return "", err
		}
		if force || s.Owner().Run != name {
			continue
		}
		if err := e.checkSaved(ctx, name, s); err != nil {
			return "", err
		}
	}
	for _, s := range slots {
		if err := e.remove(ctx, journal.Run.Spec, s); err != nil {
			return "", err
		}
	}
	if _, err := journal.Dispatch(state.Signal{Event: state.RunArchived{}}); err != nil {
		return "", err
	}
	if ids := forcedNodes(journal.Run); len(ids) > 0 {
		const stillDue = "what was reset or forced is still due, and the next run of this name does it again: "
		e.Notify(stillDue + strings.Join(fault.FirstFew(ids), ", "))
	}
	return journal.Archive()
}

// leftByArchive returns the earlier run of a name that no run has now: the one that was archived last, or a new
// one. Its approvals, answers and pull request have ended with it, but not what it had yet to do again.
func (e *Engine) leftByArchive(name string) *state.Run {
	run := e.Store.LastArchived(name)
	if run == nil {
		return state.New()
	}
	forget := func(v *state.Vertex) {
		v.Approved = ""
		v.Question = state.Question{}
	}
	for i := range run.Nodes {
		forget(&run.Nodes[i].Vertex)
	}
	for i := range run.Aside {
		forget(&run.Aside[i])
	}
	run.PullRequest = ""
	return run
}

func (e *Engine) checkSaved(ctx context.Context, name string, s *pool.Slot) error {
	unsaved, err := s.Unsaved(ctx)
	if err != nil || len(unsaved) == 0 {
		return err
	}
	return fault.New(fault.Unsaved, "the worktree %s has uncommitted work; --force saves it under a ref", s.Path).
		ShowingPaths(unsaved).Then("phax archive %s --force", name)
}

// remove deletes a worktree, after saving its work and running the cleanup commands. A damaged run has no spec.
func (e *Engine) remove(ctx context.Context, spec *state.Spec, s *pool.Slot) error {
	saved, err := s.Rescue(ctx)
	for _, ref := range saved {
		e.Notify("the work in " + s.Path + " is saved as " + ref)
	}
	if err != nil {
		return err
	}
	// A worktree that was removed to save disk may still have something for the cleanup commands to end.
	if spec != nil && len(spec.Config.Commands.Cleanup) > 0 && s.Owner().Run == spec.Name {
		if err := s.Refill(ctx); err != nil {
			e.Notify("warning: " + err.Error())
		}
	}
	if _, err := os.Stat(s.Path); err == nil && spec != nil {
		job := &work.Job{Run: spec.Name, Node: state.Vertex{ID: "@cleanup", For: "cleanup"}, Config: spec.Config}
		if err := e.Runner.Tidy(ctx, job, s); err != nil {
			e.Notify("warning: " + err.Error())
		}
	}
	return s.Remove()
}
