package run

import (
	"bufio"
	"encoding/json"
	"errors"
	"slices"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/live"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/run/view"
)

type LogsCmd struct {
	Name   string `arg:"" name:"run" help:"The run."`
	Phase  string `arg:"" optional:"" help:"A phase, a join, or the word result. Without it, every line starts with its phase."`
	Follow bool   `short:"f" help:"Go on printing until the phase, or the run, stops."`
	JSON   bool   `name:"json" help:"Print an array of {phase, text}; with --follow, one such object a line."`
}

func (c *LogsCmd) Run(env *cli.Env) error {
	return env.WithRun(c.Name, func(e *engine.Engine, run *state.Run) error {
		var ids []string
		if c.Phase == "" {
			for _, n := range view.Of(run).Order() {
				ids = append(ids, n.ID)
			}
		} else if n, err := store.FindNode(run, c.Phase); err != nil {
			return err
		} else {
			ids = []string{n.ID}
		}
		p := logPrinter{LogsCmd: c, out: bufio.NewWriter(env.Stdout), logs: map[string]*live.Log{}}
		for _, id := range ids {
			p.logs[id] = live.OpenLog(e.Store, c.Name, id, func(text string) { p.print(id, text) })
		}
		var err error
		if c.Follow {
			err = p.follow(env, e.Store, ids)
		}
		for _, id := range ids {
			err = errors.Join(err, p.logs[id].Read())
			p.logs[id].Flush()
		}
		switch {
		case c.JSON && !c.Follow && p.lines == 0:
			_, _ = p.out.WriteString("[]\n")
		case c.JSON && !c.Follow:
			_, _ = p.out.WriteString("]\n")
		case p.lines == 0:
			env.Notef("nothing is logged: only agents and commands that ran here leave a log")
		}
		if err = errors.Join(err, p.out.Flush()); env.Ctx.Err() != nil {
			return cli.Reported(fault.Interrupted)
		}
		return err
	})
}

type logPrinter struct {
	*LogsCmd
	// out keeps its first error for Flush.
	out   *bufio.Writer
	logs  map[string]*live.Log
	lines int
}

type logLine struct {
	Phase string `json:"phase"`
	Text  string `json:"text"`
}

func (p *logPrinter) print(id, text string) {
	p.lines++
	switch {
	case p.JSON:
		if !p.Follow && p.lines == 1 {
			_ = p.out.WriteByte('[')
		} else if !p.Follow {
			_ = p.out.WriteByte(',')
		}
		_ = json.NewEncoder(p.out).Encode(logLine{id, text})
	case p.Phase == "":
		_, _ = p.out.WriteString(id + " | " + term.Text(text) + "\n")
	default:
		_, _ = p.out.WriteString(term.Text(text) + "\n")
	}
}

// follow reads every log once, and from then on only those of nodes that are at work or just were.
func (p *logPrinter) follow(env *cli.Env, s store.Store, ids []string) error {
	follower, due := s.Follow(p.Name), slices.Clone(ids)
	isDue := map[string]bool{}
	for _, id := range ids {
		isDue[id] = true
	}
	follower.Observe = func(_ *state.Run, sig state.Signal, _ state.Transition) {
		if p.logs[sig.Node] != nil && !isDue[sig.Node] {
			due, isDue[sig.Node] = append(due, sig.Node), true
		}
	}
	return follower.UntilStopped(env.Ctx, func() (enough bool, err error) {
		due = slices.DeleteFunc(due, func(id string) bool {
			err = errors.Join(err, p.logs[id].Read())
			n := follower.Run.Node(id)
			isDue[id] = n != nil && n.State == state.Active
			return !isDue[id]
		})
		if p.Phase != "" {
			n := follower.Run.Node(ids[0])
			enough = n == nil || slices.Contains([]state.NodeState{state.Done, state.Broken, state.Blocked, state.AwaitingApproval}, n.State)
		}
		return enough, errors.Join(err, p.out.Flush())
	})
}
