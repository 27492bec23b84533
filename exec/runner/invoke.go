package runner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/pool"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/state"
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
	policy := t.policy()
	// The report is written while the agent starts.
	reported := make(chan error, 1)
	go func() { reported <- t.writeSecurity(new(agent.Enforced(route, policy, request.Commands))) }()
	defer func() { err = errors.Join(err, <-reported) }()
	if err := t.slot.Begin(pool.Editing); err != nil {
		return outcome, err
	}
	w.Provider, w.Model, w.Effort = route.Provider, route.Model, route.Effort
	t.emit(state.CallStarted{Step: step, Provider: route.Provider, Model: route.Model, Effort: route.Effort})
	t.log.printf("== %s call to %s (%s)", step, route.Provider, route.Model)

	// An agent whose session cannot be saved is stopped: a crash would have it paid twice.
	calling, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	saved := ""
	outcome, err = agent.Run(calling, agent.Call{
		Route: route, Request: request, Policy: policy, Env: t.environment(step), Owner: t.slot.Path, Transcript: transcript, Masker: t.masker,
		Timeout: time.Duration(t.job.Phase.Timeout), Idle: time.Duration(t.job.Config.Agent.IdleTimeout),
		OnUpdate: func(u providers.Update) {
			if u.Session != "" && u.Session != saved {
				w.Session.ID, saved = u.Session, u.Session
				if err := w.Save(t.repo, t.job.CheckpointRef()); err != nil {
					stop(err)
				}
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
	if err != nil && calling.Err() != nil {
		err = context.Cause(calling)
	}
	if outcome.Session.ID != "" {
		w.Session = outcome.Session
	}
	w.Usage, w.SpentUSD, t.spentUSD = w.Usage.Plus(outcome.Usage), w.SpentUSD+outcome.Usage.CostUSD, t.spentUSD+outcome.Usage.CostUSD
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
	request := providers.Request{Prompt: strings.Join(append(parts, w.Call.Prompt), "\n"), Dir: t.slot.Path, Session: w.Session}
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
