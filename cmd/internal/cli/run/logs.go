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
		ids, err := c.nodes(run)
		if err != nil {
			return err
		}
		p := &logPrinter{LogsCmd: c, out: bufio.NewWriter(env.Stdout), logs: map[string]*live.Log{}}
		for _, id := range ids {
			p.logs[id] = live.OpenLog(e.Store, c.Name, id, func(text string) { p.print(id, text) })
		}
		if c.Follow {
			err = p.follow(env, e.Store, ids)
		}
		for _, id := range ids {
			err = errors.Join(err, p.logs[id].Read())
			p.logs[id].Flush()
		}
		err = errors.Join(err, p.finish(env))
		if env.Ctx.Err() != nil {
			return cli.Reported(fault.Interrupted)
		}
		return err
	})
}

// nodes returns the ids of the nodes whose logs are wanted.
func (c *LogsCmd) nodes(run *state.Run) ([]string, error) {
	if c.Phase != "" {
		n, err := store.FindNode(run, c.Phase)
		if err != nil {
			return nil, err
		}
		return []string{n.ID}, nil
	}
	var ids []string
	for _, n := range view.Of(run).Order() {
		ids = append(ids, n.ID)
	}
	return ids, nil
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

// inArray reports whether the lines are the items of one JSON array.
func (p *logPrinter) inArray() bool { return p.JSON && !p.Follow }

func (p *logPrinter) print(id, text string) {
	if p.inArray() && p.lines == 0 {
		_ = p.out.WriteByte('[')
	} else if p.inArray() {
		_ = p.out.WriteByte(',')
	}
	p.lines++
	switch {
	case p.JSON:
		_ = json.NewEncoder(p.out).Encode(logLine{id, text})
	case p.Phase == "":
		_, _ = p.out.WriteString(id + " | " + term.Text(text) + "\n")
	default:
		_, _ = p.out.WriteString(term.Text(text) + "\n")
	}
}

func (p *logPrinter) finish(env *cli.Env) error {
	switch {
	case p.inArray() && p.lines == 0:
		_, _ = p.out.WriteString("[]\n")
	case p.inArray():
		_, _ = p.out.WriteString("]\n")
	case p.lines == 0:
		env.Notef("nothing is logged: only agents and commands that ran here leave a log")
	}
	return p.out.Flush()
}

// follow reads every log once, and from then on only those of nodes that are at work or just were.
func (p *logPrinter) follow(env *cli.Env, s store.Store, ids []string) error {
	due := slices.Clone(ids)
	isDue := map[string]bool{}
	for _, id := range ids {
		isDue[id] = true
	}
	follower := s.Follow(p.Name)
	follower.Observe = func(_ *state.Run, sig state.Signal, _ state.Transition) {
		if p.logs[sig.Node] != nil && !isDue[sig.Node] {
			due = append(due, sig.Node)
			isDue[sig.Node] = true
		}
	}
	return follower.UntilStopped(env.Ctx, func() (enough bool, err error) {
		for _, id := range due {
			err = errors.Join(err, p.logs[id].Read())
			n := follower.Run.Node(id)
			isDue[id] = n != nil && n.State == state.RunningNode
		}
		due = slices.DeleteFunc(due, func(id string) bool { return !isDue[id] })
		enough = p.Phase != "" && hasStopped(follower.Run.Node(ids[0]))
		return enough, errors.Join(err, p.out.Flush())
	})
}

// hasStopped reports whether a node will log no more. A run that is started again may have dropped it.
func hasStopped(n *state.Node) bool {
	stopped := []state.NodeState{state.Done, state.FailedNode, state.Blocked, state.AwaitingApproval}
	return n == nil || slices.Contains(stopped, n.State)
}
