package produce

import (
	"context"

	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/prompt"
	"phax.dev/phax/exec/work"
)

// result is the last join, whose tree goes to the run's branch. It must pass as a fresh clone would.
type result struct{ join }

func newResult(w *work.Work) Producer { return result{joinOf(w)} }

func (p result) Terms() check.Terms {
	terms := p.join.Terms()
	terms.Fresh = true
	terms.InputsSince = ""
	return terms
}

func (p result) Mend(ctx context.Context, refusal *work.Refusal) error {
	return p.agent.Fix(ctx, refusal, prompt.FreshCheckout)
}
