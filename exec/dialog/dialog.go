// Package dialog is a node's calls to its agent: the work, its handoff, merges and fixes.
// Each call is saved in the work's checkpoint, so that none is paid for twice.
package dialog

import (
	"context"
	"errors"
	"time"

	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
	"phax.dev/phax/providers"
)

// Role is what the agent is to a node.
type Role int

// The roles.
const (
	// Author makes a phase's change, and writes its handoff.
	Author Role = iota
	// Repairer mends what several phases have made together.
	Repairer
)

// Dialog makes the agent calls of one work.
type Dialog struct {
	*work.Work
	role Role
	// runBudget is nil if the run has none. It is charged by all of the dialog's calls.
	runBudget *agent.Budget
}

// New returns the dialog of a work.
func New(w *work.Work, role Role) *Dialog {
	return &Dialog{Work: w, role: role, runBudget: runBudgetOf(w.Job)}
}

// Pause is an error that makes a node wait, not fail. Its event says what for.
type Pause struct{ Event state.Event }

func (p Pause) Error() string { return state.Name(p.Event) }

// Ready returns what stands in the way of a call.
func (d *Dialog) Ready(ctx context.Context) error {
	job := d.Job
	if job.NoAgent != nil {
		return job.NoAgent
	}
	if err := d.budgets().Check(); err != nil {
		return err
	}
	if !job.LimitedUntil.IsZero() {
		return Pause{state.LimitHit{Provider: job.Route.Provider, Until: job.LimitedUntil}}
	}
	return d.caller(*job.Route).Ready(ctx)
}

// MakeChange has the agent do what its phase asks.
func (d *Dialog) MakeChange(ctx context.Context) error { return d.start(ctx, state.Work, "") }

// start has the agent do one step, and saves what it did. text is what it is told besides its brief.
func (d *Dialog) start(ctx context.Context, step state.Step, text string) error {
	if err := d.Ready(ctx); err != nil {
		return err
	}
	d.Call = &record.Call{Step: step, Prompt: text}
	return d.complete(ctx, &call{Dialog: d})
}

// Resume sees a call through that an earlier try began.
func (d *Dialog) Resume(ctx context.Context) error {
	switch {
	case d.Call.Question != "":
		return d.passOnAnswer(ctx)
	case d.Call.Reply != nil:
		return d.accept(ctx)
	}
	// The worktree may be a new one. A setup that fails is left to the agent, which may have broken it.
	if d.Call.Step == state.Work && len(d.Conflicts) == 0 {
		if err := d.SetUp(ctx); err != nil && !work.IsRefusal(err) {
			return err
		}
	}
	return d.complete(ctx, &call{Dialog: d, cutShort: true})
}

func (d *Dialog) passOnAnswer(ctx context.Context) error {
	asked := d.Job.Node.Question
	if asked.Text != d.Call.Question || asked.Answer == "" {
		return Pause{state.QuestionAsked{Text: d.Call.Question}}
	}
	d.Call.Prompt = prompt.Answer(asked.Text, asked.Answer)
	d.Call.Question = ""
	d.Job.Node.Question = state.Question{}
	return d.complete(ctx, &call{Dialog: d})
}

// complete gets the reply to the work's call, and accepts it.
func (d *Dialog) complete(ctx context.Context, c *call) error {
	err := d.getReply(ctx, c)
	if err == nil {
		return d.accept(ctx)
	}
	// Whatever stopped the agent, what it has done so far is kept.
	if saveErr := d.Snapshot(context.WithoutCancel(ctx)); saveErr != nil {
		return errors.Join(err, saveErr)
	}
	return errors.Join(err, d.Save())
}

func (d *Dialog) getReply(ctx context.Context, c *call) error {
	if err := d.Ready(ctx); err != nil {
		return err
	}
	caller := d.caller(d.route())
	caller.OnUpdate = c.follow
	caller.OnRetry = func(failure string, wait time.Duration) { d.Notef("%s; trying again in %s", failure, wait) }
	err := caller.Call(ctx, c)
	failed, ok := errors.AsType[*agent.Failed](err)
	switch {
	case !ok:
		return err
	case failed.Kind == providers.UsageLimit:
		// The engine finds the node another provider, since each has its own number of places.
		return Pause{state.LimitHit{Provider: failed.Provider, Until: failed.ResetsAt}}
	}
	// After a person's look, the checks say anew whether a repair is still needed.
	d.ForgetCall(state.Fix, state.Merge)
	return failed.Fault()
}

func (d *Dialog) caller(route providers.Route) *agent.Caller {
	limits := d.Job.Config.Agent
	limits.Timeout = d.Job.Phase.Timeout
	return &agent.Caller{
		Routes:     []providers.Route{route},
		Policy:     d.Policy(),
		Limits:     limits,
		Budgets:    d.budgets(),
		Masker:     d.Masker,
		Preflights: &d.Machine.Preflights,
	}
}

// route returns who makes the work's call.
func (d *Dialog) route() providers.Route {
	isLastFix := d.Call.Step == state.Fix && d.Fixes+1 >= d.Job.Phase.MaxFixAttempts
	if isLastFix && d.Job.Escalation != nil {
		return *d.Job.Escalation
	}
	return *d.Job.Route
}

// accept saves the change of a call that has finished, with what its reply means.
func (d *Dialog) accept(ctx context.Context) error {
	// The call is paid for, so not even a Ctrl-C keeps it from being saved.
	ctx = context.WithoutCancel(ctx)
	step, reply := d.Call.Step, *d.Call.Reply
	before := d.Tree
	if err := d.Snapshot(ctx); err != nil {
		return err
	}
	if question := prompt.Question(reply); question != "" && step != state.Handoff {
		d.Call = &record.Call{Step: step, Question: question}
		return errors.Join(d.Save(), Pause{state.QuestionAsked{Text: question}})
	}
	if d.replacesHandoff(step, reply) {
		d.Handoff = reply
	}
	switch step {
	case state.Work:
		d.BeforeFixes = d.Tree
	case state.Handoff:
		d.HandoffSettled = true
	case state.Fix:
		d.Fixes++
	case state.Merge:
		if err := d.acceptMerge(ctx, reply, before); err != nil {
			return err
		}
	}
	d.Call = nil
	return d.Save()
}
