package review

import (
	"slices"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/action/visit"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
	"phax.dev/phax/exec/run/store"
)

type SessionInfoCmd struct {
	Name  string `arg:"" name:"run" help:"The run."`
	Phase string `arg:"" optional:"" help:"Only this phase."`
	JSON  bool   `name:"json" help:"Print JSON."`
}

type sessionInfo struct {
	Name     string               `json:"name"`
	State    state.RunState       `json:"state"`
	Worktree status.Text          `json:"worktree"`
	Sessions []visit.PhaseSession `json:"sessions"`
}

func (c *SessionInfoCmd) Run(env *cli.Env) error {
	return env.WithRun(c.Name, func(e *engine.Engine, run *state.Run) error {
		sessions, err := visit.Sessions(env.Ctx, e.Repo, run)
		if err != nil {
			return err
		}
		if c.Phase != "" {
			n, err := store.FindNode(run, c.Phase)
			if err != nil {
				return err
			}
			sessions = slices.DeleteFunc(sessions, func(s visit.PhaseSession) bool { return s.Phase != n.ID })
		}
		worktree, _ := visit.Worktree(run, "")
		info := sessionInfo{Name: c.Name, State: run.State, Worktree: status.Text(worktree), Sessions: sessions}
		if c.JSON {
			return cli.PrintJSON(env, info)
		}
		info.print(env)
		return nil
	})
}

func (info sessionInfo) print(env *cli.Env) {
	env.Printf("%s: %s\n", info.Name, info.State)
	if info.Worktree != "" {
		env.Printf("worktree: %s\n", info.Worktree)
	}
	if len(info.Sessions) == 0 {
		env.Printf("There is no agent session.\n")
		return
	}
	rows := [][]string{{"PHASE", "STATE", "PROVIDER", "MODEL", "SESSION"}}
	for _, s := range info.Sessions {
		rows = append(rows, []string{s.Phase, string(s.State), s.Provider, s.Model, s.ID})
	}
	env.Printf("%sTo join one: phax enter-phase %s PHASE\n", show.Table(rows), info.Name)
}
