package agent

import (
	"context"
	"time"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/providers"
)

// Ask makes a call that is no part of a run, within limits, and repeats it after a
// passing error. A call that fails is an error. The outcome's usage covers every try.
func Ask(ctx context.Context, c Call, limits dag.Agent) (outcome providers.Outcome, err error) {
	c.Timeout, c.Idle = time.Duration(limits.Timeout), time.Duration(limits.IdleTimeout)
	for retry := 0; ; retry++ {
		spent := outcome.Usage
		outcome, err = Run(ctx, c)
		outcome.Usage = outcome.Usage.Plus(spent)
		f := outcome.Failure
		if err != nil || f == nil {
			return outcome, err
		}
		if f.Kind != providers.Passing || retry >= limits.Retries {
			kind := fault.Agent
			if f.Kind == providers.UsageLimit || f.Kind == providers.OverBudget {
				kind = fault.Limit
			}
			return outcome, fault.New(kind, "%s failed: %s", c.Route.Provider, f.Message).Showing(f.Excerpt).Then("phax doctor")
		}
		if c.OnUpdate != nil {
			c.OnUpdate(providers.Update{Activity: f.Message + "; trying again"})
		}
		select {
		case <-time.After(time.Duration(limits.Backoff) << min(retry, 8)):
		case <-ctx.Done():
			return outcome, ctx.Err()
		}
	}
}
