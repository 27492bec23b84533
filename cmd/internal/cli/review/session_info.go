package review

import (
	"slices"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/review"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/run/view"
)

type SessionInfoCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Phase string `arg:"" optional:"" help:"Only this phase."`
	JSON  bool   `name:"json" help:"Print JSON."`
}

type phaseSession struct {
	Phase string          `json:"phase"`
	State state.NodeState `json:"state"`
	review.Session
}

func (c *SessionInfoCmd) Run(env *cli.Env) error {
	return env.WithRun(c.Name, func(e *engine.Engine, run *state.Run) error {
		sessions, err := sessionsOf(env, e, run)
		if err != nil {
			return err
		}
		if c.Phase != "" {
			n, err := store.FindNode(run, c.Phase)
			if err != nil {
				return err
			}
			sessions = slices.DeleteFunc(sessions, func(s phaseSession) bool { return s.Phase != n.ID })
		}
		worktree, _ := cli.WorktreeOf(run, "")
		if c.JSON {
			return cli.PrintJSON(env, struct {
				Name     string         `json:"name"`
				State    state.RunState `json:"state"`
				Worktree status.Text    `json:"worktree"`
				Sessions []phaseSession `json:"sessions"`
			}{c.Name, run.State, status.Text(worktree), sessions})
		}
		if env.Printf("%s: %s\n", c.Name, run.State); worktree != "" {
			env.Printf("worktree: %s\n", worktree)
		}
		if len(sessions) == 0 {
			env.Printf("There is no agent session.\n")
			return nil
		}
		rows := [][]string{{"PHASE", "STATE", "PROVIDER", "MODEL", "SESSION"}}
		for _, s := range sessions {
			rows = append(rows, []string{s.Phase, string(s.State), s.Provider, s.Model, s.ID})
		}
		env.Printf("%sTo join one: phax enter-phase %s PHASE\n", show.Table(rows), c.Name)
		return nil
	})
}

// sessionsOf returns those of a run's nodes, each after its needs'.
func sessionsOf(env *cli.Env, e *engine.Engine, run *state.Run) ([]phaseSession, error) {
	sessions := []phaseSession{}
	for _, n := range view.Of(run).Order() {
		s, err := review.SessionOf(env.Ctx, e.Repo, run.Spec.Name, &n.Node)
		if err != nil {
			return nil, err
		}
		if s.ID != "" {
			sessions = append(sessions, phaseSession{n.ID, n.State, s})
		}
	}
	return sessions, nil
}
