package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/providers"
)

// Caller is the one way to call an agent. It checks the route, confines the CLI, holds it to
// its budgets, masks what it says, counts its cost, and repeats a try that failed in passing.
// It is not safe for concurrent use.
type Caller struct {
	// Routes are those of Resolve. The first makes the calls, until its usage limit passes them to the next.
	Routes []providers.Route
	Policy sandbox.Policy
	// Limits give the timeouts and the retries.
	Limits dag.Agent

	// The other fields are optional.

	// Budgets are all charged with each try.
	Budgets Budgets
	// Masker replaces secret.Default.
	Masker *secret.Masker
	// Preflights lets several callers check a provider once.
	Preflights *Preflights
	// OnRoute is told of each route before its first try, with the login that pays.
	OnRoute func(route providers.Route, login providers.Account)
	// OnUpdate gets news while a try runs, one at a time.
	OnUpdate func(providers.Update)
	// OnRetry is told of a failure that the next try comes after.
	OnRetry func(failure string, wait time.Duration)

	// Used is what all tries have used so far, those that failed too.
	Used providers.Usage

	// checked is the provider whose preflight has passed last.
	checked string
}

// Conversation puts a call into words, and keeps what comes of it. A call takes one try or several.
type Conversation interface {
	// Open returns the next try on route: its request, and any sandbox, variables, transcript and Abort.
	Open(ctx context.Context, route providers.Route) (Try, error)
	// Close is told how a try that was opened has ended, and returns err or another reason to
	// stop the call. err is what kept the try from ending by itself.
	Close(ctx context.Context, outcome providers.Outcome, err error) error
	// Forget drops the agent's session, so that the next try starts a new one.
	Forget()
}

// Failed is the error of a call whose agent did not finish, and that no other try would help.
type Failed struct {
	Provider string
	providers.Failure
}

func (f *Failed) Error() string { return fmt.Sprintf("%s failed: %s", f.Provider, f.Message) }

// Fault returns the stop that the failure amounts to.
func (f *Failed) Fault() *fault.Error {
	kind := fault.Agent
	if f.Kind == providers.UsageLimit || f.Kind == providers.OverBudget {
		kind = fault.Limit
	}
	return fault.New(kind, "%s", f.Error()).Showing(f.Excerpt)
}

// Route returns the route that makes the calls now.
func (c *Caller) Route() providers.Route { return c.Routes[0] }

// Ready returns what stands in the way of a call: a budget that is spent, or a route that cannot run here.
func (c *Caller) Ready(ctx context.Context) error {
	if err := c.Budgets.Check(); err != nil {
		return err
	}
	route := c.Route()
	if c.checked == route.Provider {
		return nil
	}
	if c.Preflights == nil {
		c.Preflights = new(Preflights)
	}
	login, err := c.Preflights.Check(ctx, route, c.Policy)
	if err != nil {
		return err
	}
	c.checked = route.Provider
	if c.OnRoute != nil {
		c.OnRoute(route, login)
	}
	return nil
}

// Call makes tries until the agent finishes. Its error is a *Failed if that is the agent's doing.
func (c *Caller) Call(ctx context.Context, conversation Conversation) error {
	retries, renewed := 0, false
	for {
		if err := c.Ready(ctx); err != nil {
			return err
		}
		try, err := conversation.Open(ctx, c.Route())
		if err != nil {
			return err
		}
		outcome, err := c.try(ctx, try)
		if err := conversation.Close(ctx, outcome, err); err != nil {
			return err
		}
		failure := outcome.Failure
		switch {
		case failure == nil:
			return nil
		case failure.Kind == providers.NoSession && try.Request.Session.ID != "" && !renewed:
			conversation.Forget()
			renewed = true
		case failure.Kind == providers.Passing && retries < c.Limits.Retries:
			if err := c.backOff(ctx, failure, retries); err != nil {
				return err
			}
			retries++
		case failure.Kind == providers.UsageLimit && c.failOver(ctx):
			conversation.Forget()
		case failure.Kind == providers.OverBudget && len(c.Budgets) > 0:
			return c.Budgets.tightest().Stop
		default:
			return &Failed{Provider: c.Route().Provider, Failure: *failure}
		}
	}
}

// try runs the CLI once, and charges for it however it ends.
func (c *Caller) try(ctx context.Context, try Try) (providers.Outcome, error) {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if try.Abort != nil {
		unwatch := context.AfterFunc(try.Abort, func() { stop(context.Cause(try.Abort)) })
		defer unwatch()
	}
	masker := c.Masker
	if masker == nil {
		masker = secret.Default()
	}
	if len(c.Budgets) > 0 {
		try.Request.BudgetUSD = c.Budgets.tightest().LeftUSD
	}
	try.Route = c.Route()
	try.Policy = c.Policy
	try.Masker = masker
	try.Timeout = time.Duration(c.Limits.Timeout)
	try.Idle = time.Duration(c.Limits.IdleTimeout)
	try.OnUpdate = func(update providers.Update) {
		if overrun := c.Budgets.overrunBy(update.CostUSD); overrun != nil {
			stop(overrun.Stop)
		}
		if c.OnUpdate != nil {
			update.Activity = masker.String(update.Activity)
			c.OnUpdate(update)
		}
	}
	outcome, err := Run(running, try)
	if err != nil && running.Err() != nil {
		err = context.Cause(running)
	}
	c.Used = c.Used.Plus(outcome.Usage)
	c.Budgets.charge(outcome.Usage.CostUSD)
	return withSecretsMasked(outcome, masker), err
}

// withSecretsMasked masks again after decoding, since JSON's escapes can hide a secret in the CLI's output.
func withSecretsMasked(outcome providers.Outcome, masker *secret.Masker) providers.Outcome {
	outcome.Denials.First = masker.String(outcome.Denials.First)
	if failure := outcome.Failure; failure != nil {
		failure.Message = masker.String(failure.Message)
		failure.Excerpt = masker.String(failure.Excerpt)
	}
	return outcome
}

// mostDoublings bounds the growth of the wait between tries.
const mostDoublings = 8

func (c *Caller) backOff(ctx context.Context, failure *providers.Failure, retries int) error {
	wait := time.Duration(c.Limits.Backoff) << min(retries, mostDoublings)
	if c.OnRetry != nil {
		c.OnRetry(failure.Message, wait)
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// failOver moves to the next route that can run here, and reports whether there is one.
func (c *Caller) failOver(ctx context.Context) bool {
	for i := 1; i < len(c.Routes); i++ {
		if _, err := c.Preflights.Check(ctx, c.Routes[i], c.Policy); err == nil {
			c.Routes = c.Routes[i:]
			return true
		}
	}
	return false
}

// asFault turns a *Failed into the stop of a command that has no run to resume.
func asFault(err error) error {
	if failed, ok := errors.AsType[*Failed](err); ok {
		return failed.Fault().Then("phax doctor")
	}
	return err
}
