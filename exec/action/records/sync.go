package records

import (
	"context"
	"fmt"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/action/mask"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/share"
)

// Sync exchanges records with the configured remote, and tells notify of each phase that has other work there.
func Sync(ctx context.Context, e *engine.Engine, config dag.Config, notify func(string)) (share.Exchange, error) {
	if config.Records.Remote == "" {
		return share.Exchange{}, fault.New(fault.Invalid, "no destination is configured for records").
			Then("phax records init")
	}
	exchange, err := share.Sync(ctx, e.Repo, config.Records.Remote, mask.ForPush(e, dag.Plan{}, config))
	for _, name := range exchange.Diverged {
		const note = "note: %s has other work for %s; it stays there, and yours stays here"
		notify(fmt.Sprintf(note, exchange.Remote, name))
	}
	return exchange, err
}
