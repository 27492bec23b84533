package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/review"
	"phax.dev/phax/exec/state"
	"phax.dev/phax/exec/status"
	"phax.dev/phax/exec/store"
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
		var out strings.Builder
		table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintln(table, "PHASE\tSTATE\tPROVIDER\tMODEL\tSESSION")
		for _, s := range sessions {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", s.Phase, s.State, s.Provider, s.Model, s.ID)
		}
		_ = table.Flush()
		a.printf("%sTo join one: phax enter-phase %s PHASE\n", out.String(), c.Name)
		return nil
	})
}

// sessions returns those of a run's nodes, each after its needs'.
func (a *app) sessions(e *engine.Engine, run *state.Run) ([]phaseSession, error) {
	vertices := make([]state.Vertex, len(run.Nodes))
	for i, n := range run.Nodes {
		vertices[i] = n.Vertex
	}
	sessions := []phaseSession{}
	for _, i := range state.Order(vertices) {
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
