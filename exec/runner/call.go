package runner

import (
	"context"
	"errors"
	"strings"
	"time"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// call has the agent do one step, and saves what it did.
func (t *task) call(ctx context.Context, step state.Step, text string) error {
	if err := t.mayCall(ctx, t.work.SpentUSD); err != nil {
		return err
	}
	t.work.Call = &record.Call{Step: step, Prompt: text}
	return t.converse(ctx, false)
}

// converse sees the work's call through to its end. again says that it was begun before.
func (t *task) converse(ctx context.Context, again bool) error {
	call := t.work.Call
	if call.Question != "" {
		asked := t.job.Node.Question
		if asked.Text != call.Question || asked.Answer == "" {
			return pause{state.QuestionAsked{Text: call.Question}}
		}
		call.Prompt, call.Question, again = prompt.Answer(asked.Text, asked.Answer), "", false
		t.job.Node.Question = state.Question{}
	}
	if call.Reply == nil {
		if again && call.Step == state.Work && len(t.work.Conflicts) == 0 {
			if err := t.setUp(ctx); err != nil && !isRefusal(err) {
				return err
			}
		}
		if err := t.getReply(ctx, again); err != nil {
			// Whatever stopped the agent, what it has done so far is kept.
			saveErr := t.snapshot(context.WithoutCancel(ctx))
			if saveErr == nil {
				saveErr = t.save()
			}
			return errors.Join(err, saveErr)
		}
	}
	// The call is paid for, so not even a Ctrl-C keeps it from being saved.
	return t.accept(context.WithoutCancel(ctx), *call.Reply)
}

// getReply calls the agent until it finishes, or fails in a way that waiting will not mend.
func (t *task) getReply(ctx context.Context, again bool) error {
	w, limits := t.work, t.job.Config.Agent
	for retries, renewed := 0, false; ; again = true {
		if err := t.mayCall(ctx, w.SpentUSD); err != nil {
			return err
		}
		route := t.route()
		if route.Provider != w.Provider {
			w.Session = providers.Session{}
		}
		resumed := w.Session.ID != ""
		outcome, err := t.invoke(ctx, route, again)
		f := outcome.Failure
		switch {
		case err != nil || f == nil:
			return err
		case f.Kind == providers.NoSession && resumed && !renewed:
			w.Session, renewed = providers.Session{}, true
		case f.Kind == providers.Passing && retries < limits.Retries:
			wait := time.Duration(limits.Backoff) << min(retries, 8)
			retries++
			t.note("%s; trying again in %s", f.Message, wait)
			select {
			case <-time.After(wait):
			case <-ctx.Done():
				return ctx.Err()
			}
		case f.Kind == providers.UsageLimit:
			return pause{state.LimitHit{Provider: route.Provider, Until: f.ResetsAt}}
		case f.Kind == providers.OverBudget:
			return t.overBudget(t.phaseAllowance(w.SpentUSD) <= t.runAllowance())
		default:
			// After a person's look, the gates say anew whether a fix is still needed.
			t.forgetCall(state.Fix)
			t.forgetCall(state.Merge)
			return fault.New(fault.Agent, "%s failed: %s", route.Provider, f.Message).Showing(f.Excerpt)
		}
	}
}

// clip bounds a reply, which goes into other prompts.
func clip(reply string) string {
	const most = 64 << 10
	if len(reply) <= most {
		return reply
	}
	return strings.ToValidUTF8(reply[:most/2]+"\n[...]\n"+reply[len(reply)-most/2:], "")
}

// accept saves the change of a call that has finished, with what its reply means.
func (t *task) accept(ctx context.Context, reply string) error {
	w, step, before := t.work, t.work.Call.Step, t.work.Tree
	if err := t.snapshot(ctx); err != nil {
		return err
	}
	if question := prompt.Question(reply); question != "" && step != state.Handoff {
		w.Call = &record.Call{Step: step, Question: question}
		return errors.Join(t.save(), pause{state.QuestionAsked{Text: question}})
	}
	missing := len(prompt.MissingHeadings(reply))
	if step == state.Work || missing == 0 || !t.job.Node.Kind.IsPhase() || step == state.Handoff && missing < len(prompt.MissingHeadings(w.Handoff)) {
		w.Handoff = reply
	}
	switch step {
	case state.Work:
		w.Worked = w.Tree
	case state.Handoff:
		w.Asked = true
	case state.Fix:
		w.Fixes++
	case state.Merge:
		if err := t.keepSides(ctx, reply); err != nil {
			return err
		}
		// Resolving a conflict may take deleting a file.
		if err := t.excuse(ctx, before, false); err != nil {
			return err
		}
	}
	w.Call = nil
	return t.save()
}

// route returns who makes the work's call.
func (t *task) route() providers.Route {
	if last := t.work.Fixes+1 >= t.job.Phase.MaxFixAttempts; last && t.work.Call.Step == state.Fix && t.job.Escalation != nil {
		return *t.job.Escalation
	}
	return *t.job.Route
}

// mayCall returns what stands in the way of an agent call, for work that has cost spentUSD.
func (t *task) mayCall(ctx context.Context, spentUSD float64) error {
	job := t.job
	switch {
	case job.NoAgent != nil:
		return job.NoAgent
	case t.runAllowance() <= 0:
		return t.overBudget(false)
	case t.phaseAllowance(spentUSD) <= 0:
		return t.overBudget(true)
	case !job.LimitedUntil.IsZero():
		return pause{state.LimitHit{Provider: job.Route.Provider, Until: job.LimitedUntil}}
	}
	_, err := t.Preflight(ctx, *job.Route, job.Config)
	return err
}

// repair is call for a conflict or a red gate, which stands as it is if no agent is to be had.
func (t *task) repair(ctx context.Context, step state.Step, text string, cause *refusal) error {
	err := t.call(ctx, step, text+prompt.Advice(t.advice()))
	if stop, ok := errors.AsType[*fault.Error](err); ok && stop.Kind == fault.Preflight {
		cause.why += "; no agent can repair it: " + stop.Message
		return t.giveUp(cause)
	}
	return err
}
