package main

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	sdklog "go.temporal.io/sdk/log"

	"phax.dev/phax/exec/remote"
)

type bridgeCmd struct {
	serverFlags
	HeartbeatTimeout time.Duration `help:"The run's executor.heartbeatTimeout."`
}

// minPatience is long enough for a server or a worker to be started again.
const minPatience = 20 * time.Second

func (c *bridgeCmd) Run(ctx context.Context) error {
	options, optionsErr := c.options()
	options.Logger = sdklog.NewStructuredLogger(slog.New(slog.DiscardHandler))
	q := &queue{options: options, name: c.TaskQueue, patience: max(2*c.HeartbeatTimeout, minPatience)}
	// An error goes to phax as the answer to its first request.
	q.server = sync.OnceValues(func() (client.Client, error) {
		if optionsErr != nil {
			return nil, optionsErr
		}
		return dial(ctx, options)
	})
	return remote.Serve(ctx, q, os.Stdin, os.Stdout)
}
