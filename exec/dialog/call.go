package dialog

import (
	"context"
	"errors"
	"os"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/run/heading"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// call is the work's call as an agent.Conversation. It saves what a crash must not lose of each try.
type call struct {
	*Dialog
	// cutShort says that the worktree holds what an earlier try did.
	cutShort bool

	// The rest belongs to the try that is open.
	transcript *os.File
	writes     *background
	// savedSession is the session that the stored checkpoint names.
	savedSession string
}

// Open implements agent.Conversation.
func (c *call) Open(ctx context.Context, route providers.Route) (agent.Try, error) {
	if route.Provider != c.Provider {
		c.Forget()
	}
	request, err := c.request(ctx)
	if err != nil {
		return agent.Try{}, err
	}
	if err := c.Slot.Begin(pool.Editing); err != nil {
		return agent.Try{}, err
	}
	confined, err := c.EnterSandbox(ctx)
	if err != nil {
		return agent.Try{}, err
	}
	step := c.Call.Step
	c.transcript, err = c.openFiles(step, request.Prompt)
	if err != nil {
		return agent.Try{}, err
	}
	c.Provider = route.Provider
	c.Model = route.Model
	c.Effort = route.Effort
	c.Emit(state.CallStarted{Step: step, Provider: route.Provider, Model: route.Model, Effort: route.Effort})
	c.Log(heading.Call(step, route.Provider, route.Model))

	c.savedSession = ""
	c.writes = inBackground()
	policy := c.Policy()
	c.writes.add(func() error {
		return c.NoteSecurity(new(agent.Enforced(route, policy, confined.Enforced(), request.Commands)))
	})
	return agent.Try{
		Request:    request,
		Sandbox:    confined,
		Env:        c.Environment(step),
		Transcript: c.transcript,
		// Were the agent to go on with nothing saved, a crash would have its work paid for twice.
		Abort: c.writes.failed,
	}, nil
}

// follow takes news from the try. It saves the session as soon as that is known.
func (c *call) follow(update providers.Update) {
	if update.Session != "" && update.Session != c.savedSession {
		c.savedSession = update.Session
		c.Session.ID = update.Session
		checkpoint := *c.Checkpoint
		c.writes.add(func() error { return checkpoint.Save(c.Repo, c.Job.CheckpointRef()) })
	}
	if update.Activity != "" {
		c.Log(update.Activity)
	}
	if update.Activity != "" || update.CostUSD > 0 {
		c.Emit(state.CallProgressed{Activity: update.Activity, CostUSD: update.CostUSD})
	}
}

// Close implements agent.Conversation.
func (c *call) Close(ctx context.Context, outcome providers.Outcome, err error) error {
	c.writes.wait()
	c.cutShort = true
	if outcome.Session.ID != "" {
		c.Session = outcome.Session
	}
	c.Usage = c.Usage.Plus(outcome.Usage)
	c.SpentUSD += outcome.Usage.CostUSD
	c.Denials = c.Denials.Plus(outcome.Denials)
	switch {
	case outcome.Failure != nil:
		c.Log(heading.Remark("the call failed: %s", outcome.Failure.Message))
	case err == nil:
		c.Slot.ScanAhead(context.WithoutCancel(ctx))
		// A crash from here on finds the reply under the ref, and the change in the worktree.
		c.Call.Reply = new(c.Masker.String(clip(outcome.Message)))
		err = c.SaveCheckpoint()
	}
	c.Emit(state.CallFinished{Session: c.Session, Usage: outcome.Usage, Failure: outcome.Failure})
	return errors.Join(err, c.transcript.Close())
}

// Forget implements agent.Conversation.
func (c *call) Forget() { c.Session = providers.Session{} }

// request puts the call into words.
func (c *call) request(ctx context.Context) (providers.Request, error) {
	var parts []string
	if c.cutShort {
		parts = append(parts, prompt.Interrupted)
	}
	// A call with no words of its own is the work itself, whose session may have been cut short before it heard them.
	if c.Session.ID == "" || c.Call.Prompt == "" {
		brief, err := c.brief(ctx)
		if err != nil {
			return providers.Request{}, err
		}
		parts = append(parts, brief.String())
	}
	parts = append(parts, c.Call.Prompt)
	return providers.Request{Prompt: strings.Join(parts, "\n"), Session: c.Session, Commands: c.neededCommands()}, nil
}

// neededCommands are those that the agent may run even where only listed commands may.
func (c *call) neededCommands() (commands []dag.Command) {
	for _, g := range c.Job.Gates() {
		commands = append(commands, g.Command)
	}
	// An agent has no tool of its own that deletes a file.
	if len(c.Job.Phase.Files.Delete) > 0 {
		commands = append(commands, dag.Command{Argv: []string{"rm"}}, dag.Command{Argv: []string{"mv"}})
	}
	return commands
}
