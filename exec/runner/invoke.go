package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// invoke starts the agent's CLI once.
func (t *task) invoke(ctx context.Context, route providers.Route, again bool) (outcome providers.Outcome, err error) {
	w, step := t.work, t.work.Call.Step
	request, err := t.request(ctx, again)
	if err != nil {
		return outcome, err
	}
	transcript, err := t.openCall(step, request.Prompt)
	if err != nil {
		return outcome, err
	}
	defer func() { err = errors.Join(err, transcript.Close()) }()
	if err := t.slot.Begin(pool.Editing); err != nil {
		return outcome, err
	}
	if _, err := t.enterSandbox(ctx); err != nil {
		return outcome, err
	}
	w.Provider, w.Model, w.Effort = route.Provider, route.Model, route.Effort
	t.emit(state.CallStarted{Step: step, Provider: route.Provider, Model: route.Model, Effort: route.Effort})
	t.log.printf("== %s call to %s (%s)", step, route.Provider, route.Model)

	outcome, err = t.attend(ctx, route, request, transcript)
	if outcome.Session.ID != "" {
		w.Session = outcome.Session
	}
	w.Usage, w.SpentUSD, t.spentUSD = w.Usage.Plus(outcome.Usage), w.SpentUSD+outcome.Usage.CostUSD, t.spentUSD+outcome.Usage.CostUSD
	outcome.Denials.First = t.masker.String(outcome.Denials.First)
	w.Denials = w.Denials.Plus(outcome.Denials)
	if f := outcome.Failure; f != nil {
		f.Message, f.Excerpt = t.masker.String(f.Message), t.masker.String(f.Excerpt)
		t.log.printf("== the call failed: %s", f.Message)
	}
	if err == nil && outcome.Failure == nil {
		t.slot.ScanAhead(context.WithoutCancel(ctx))
		// A crash from here on finds the reply under the ref, and the change in the worktree.
		w.Call.Reply = new(t.masker.String(clip(outcome.Message)))
		err = w.Save(t.repo, t.job.CheckpointRef())
	}
	t.emit(state.CallFinished{Session: w.Session, Usage: outcome.Usage, Failure: outcome.Failure})
	return outcome, err
}

// attend runs the agent. Meanwhile it saves the session, reports progress and holds the phase's budget.
func (t *task) attend(ctx context.Context, route providers.Route, request providers.Request, transcript io.Writer) (providers.Outcome, error) {
	w, policy := t.work, t.policy()
	calling, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// What must be stored is stored beside the agent, in order. A failure stops the
	// agent, since a crash would then have its work paid for twice.
	writes, written := make(chan func() error, 8), make(chan struct{})
	go func() {
		defer close(written)
		for write := range writes {
			if err := write(); err != nil {
				stop(err)
			}
		}
	}()
	writes <- func() error {
		return t.writeSecurity(new(agent.Enforced(route, policy, t.sandbox.Enforced(), request.Commands)))
	}
	saved := ""
	outcome, err := agent.Run(calling, agent.Call{
		Route: route, Request: request, Policy: policy, Sandbox: t.sandbox, Env: t.environment(w.Call.Step), Transcript: transcript, Masker: t.masker,
		Timeout: time.Duration(t.job.Phase.Timeout), Idle: time.Duration(t.job.Config.Agent.IdleTimeout),
		OnUpdate: func(u providers.Update) {
			if u.Session != "" && u.Session != saved {
				w.Session.ID, saved = u.Session, u.Session
				now := *w
				writes <- func() error { return now.Save(t.repo, t.job.CheckpointRef()) }
			}
			if u.CostUSD > 0 && t.phaseAllowance(w.SpentUSD+u.CostUSD) <= 0 {
				stop(t.overBudget(true))
			}
			if u.Activity = t.masker.String(u.Activity); u.Activity != "" {
				t.log.printf("%s", u.Activity)
			}
			if u.Activity != "" || u.CostUSD > 0 {
				t.emit(state.CallProgressed{Activity: u.Activity, CostUSD: u.CostUSD})
			}
		},
	})
	close(writes)
	<-written
	if err != nil && calling.Err() != nil {
		err = context.Cause(calling)
	}
	return outcome, err
}

// request puts the work's call into words. A session that is new, or that may
// not have heard the phase's prompt before it was cut short, gets the brief.
func (t *task) request(ctx context.Context, again bool) (providers.Request, error) {
	w := t.work
	var parts []string
	if again {
		parts = append(parts, prompt.Interrupted)
	}
	if w.Session.ID == "" || w.Call.Prompt == "" {
		brief, err := t.brief(ctx)
		if err != nil {
			return providers.Request{}, err
		}
		parts = append(parts, brief.String())
	}
	request := providers.Request{Prompt: strings.Join(append(parts, w.Call.Prompt), "\n"), Session: w.Session}
	for _, g := range t.job.gates() {
		request.Commands = append(request.Commands, g.Command)
	}
	// Where only listed commands may run, an agent has no other way to delete a file.
	if len(t.job.Phase.Files.Delete) > 0 {
		request.Commands = append(request.Commands, dag.Command{Argv: []string{"rm"}}, dag.Command{Argv: []string{"mv"}})
	}
	if left := min(t.runAllowance(), t.phaseAllowance(w.SpentUSD)); !math.IsInf(left, 1) {
		request.BudgetUSD = left
	}
	return request, nil
}

// note tells the log and anyone watching what the node is waiting for.
func (t *task) note(format string, args ...any) {
	t.log.printf("== "+format, args...)
	t.emit(state.CallProgressed{Activity: fmt.Sprintf(format, args...)})
}
