package work

import (
	"context"
	"errors"
	"strings"

	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/run/state"
)

// SetUp runs the setup commands if their inputs differ from their last success in this worktree.
func (w *Work) SetUp(ctx context.Context) error {
	if len(w.Job.Config.Commands.Setup) == 0 {
		return nil
	}
	confined, err := w.openSandbox(ctx)
	if err != nil {
		return err
	}
	// What setup makes depends on its programs and the copied files, as it does on the sandbox.
	ofSetup, _, _ := strings.Cut(w.Job.Surroundings, ".")
	setup := pool.Setup{Commands: w.Job.Setup(), Sandbox: confined.Identity() + ofSetup, Tree: w.Tree}
	if w.stillHolds(ctx, w.Slot.LastSetup(), setup) {
		return nil
	}
	w.StartStep(state.Setup)
	if err := w.Slot.BeginSetup(); err != nil {
		return err
	}
	err = w.runSetup(ctx)
	if err != nil {
		setup.Tree = ""
	}
	return errors.Join(err, w.Slot.EndSetup(context.WithoutCancel(ctx), setup))
}

// stillHolds reports whether the last setup has made what the wanted one would.
func (w *Work) stillHolds(ctx context.Context, last, wanted pool.Setup) bool {
	if last.Commands != wanted.Commands || last.Sandbox != wanted.Sandbox || last.Tree == "" {
		return false
	}
	changed, err := w.Touches(ctx, last.Tree, w.Job.Config.SetupInputs)
	// git gc may have taken the last setup's tree, and setup then runs again.
	return err == nil && !changed
}

func (w *Work) runSetup(ctx context.Context) error {
	for _, c := range w.Job.Config.Commands.Setup {
		if err := w.RunConfigured(ctx, "the setup command", c); err != nil {
			return err
		}
		if err := w.sandbox.KeepSetup(); err != nil {
			return err
		}
	}
	return nil
}
