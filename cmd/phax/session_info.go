package main

import (
	"slices"

	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/review"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
	"phax.dev/phax/exec/run/store"
)

type sessionInfoCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Phase string `arg:"" optional:"" help:"Only this phase."`
	JSON  bool   `name:"json" help:"Print JSON."`
}

type phaseSession struct {
	Phase string          `json:"phase"`
	State state.NodeState `json:"state"`
	review.Session
}

func (c *sessionInfoCmd) Run(a *app) error {
	return a.withRun(c.Name, func(e *engine.Engine, run *state.Run) error {
		sessions, err := a.sessions(e, run)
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
		worktree, _ := worktreeOf(run, "")
		if c.JSON {
			return printJSON(a, struct {
				Name     string         `json:"name"`
				State    state.RunState `json:"state"`
				Worktree status.Text    `json:"worktree"`
				Sessions []phaseSession `json:"sessions"`
			}{c.Name, run.State, status.Text(worktree), sessions})
		}
		if a.printf("%s: %s\n", c.Name, run.State); worktree != "" {
			a.printf("worktree: %s\n", worktree)
		}
		if len(sessions) == 0 {
			a.printf("There is no agent session.\n")
			return nil
		}
		rows := [][]string{{"PHASE", "STATE", "PROVIDER", "MODEL", "SESSION"}}
		for _, s := range sessions {
			rows = append(rows, []string{s.Phase, string(s.State), s.Provider, s.Model, s.ID})
		}
		a.printf("%sTo join one: phax enter-phase %s PHASE\n", show.Table(rows), c.Name)
		return nil
	})
}

// sessions returns those of a run's nodes, each after its needs'.
func (a *app) sessions(e *engine.Engine, run *state.Run) ([]phaseSession, error) {
	sessions := []phaseSession{}
	for _, i := range report.Order(run.Nodes) {
		n := &run.Nodes[i]
		s, err := review.SessionOf(a.ctx, e.Repo, run.Spec.Name, n)
		if err != nil {
			return nil, err
		}
		if s.ID != "" {
			sessions = append(sessions, phaseSession{n.ID, n.State, s})
		}
	}
	return sessions, nil
}
