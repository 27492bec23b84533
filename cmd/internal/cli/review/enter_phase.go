package review

import (
	"slices"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/review"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
)

type EnterPhaseCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Phase string `arg:"" help:"The phase."`
}

func (c *EnterPhaseCmd) Run(env *cli.Env) error {
	return env.WithRun(c.Name, func(e *engine.Engine, run *state.Run) error {
		n, err := store.FindNode(run, c.Phase)
		if err != nil {
			return err
		}
		return enter(env, e, run, n)
	})
}

// enter opens a node's session in its worktree or, once it has none, in the run's.
func enter(env *cli.Env, e *engine.Engine, run *state.Run, n *state.Node) error {
	name := run.Spec.Name
	session, err := review.SessionOf(env.Ctx, e.Repo, name, n)
	if err != nil {
		return err
	}
	// A record may have come from anyone, so its id must not pass for a flag.
	if session.ID == "" || strings.HasPrefix(session.ID, "-") {
		return fault.New(fault.Invalid, "%s has no agent session", n.Label()).Then("phax session-info %s", name)
	}
	dir, err := cli.WorktreeOf(run, n.ID)
	if n.Result != nil {
		dir, err = cli.WorktreeOf(run, "")
	}
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(run.Nodes, func(other state.Node) bool { return other.Worktree == dir && other.Result == nil }); i >= 0 {
		owner := run.Nodes[i]
		if run.State.Live() && owner.State != state.Broken && owner.State != state.AwaitingAnswer {
			return fault.New(fault.Locked, "%s is still at work in %s", owner.Label(), dir).Then("phax logs %s %s -f", name, owner.ID)
		}
		env.Notef("What you change here becomes part of %s with phax resume %s.", owner.Label(), name)
	}
	// The lock keeps a resume from starting a second agent in this worktree.
	if run.State != state.ReviewOpen && !run.State.Live() {
		lock, err := e.Store.Lock(name)
		if err != nil {
			return err
		}
		defer lock.Close()
	}
	return env.Join(e.Repo.Root, session, dir, "")
}
