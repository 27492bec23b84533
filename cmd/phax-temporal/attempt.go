package main

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/log"
	"github.com/sourcegraph/conc"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/remote"
)

const (
	// maxBeatInterval is how soon a quiet job hears of a cancellation.
	maxBeatInterval = 2 * time.Second
	// minBeatInterval is how soon its progress is passed on.
	minBeatInterval = 500 * time.Millisecond
)

var errCancelled = errors.New("cancelled")

// attempts runs a worker's jobs as Temporal's activities.
type attempts struct {
	worker *remote.Worker
	server client.Client
	log    *log.Logger
}

func (a *attempts) attempt(ctx context.Context, t remote.Ticket) error {
	info, id := activity.GetInfo(ctx), term.Text(t.ID)
	a.log.Info("starting", "job", id, "attempt", info.Attempt)
	working, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(nil)

	var progress atomic.Pointer[remote.Progress]
	progress.Store(new(remote.Progress))
	// Heartbeats go on after a cancellation, while the job saves its work.
	beating, done := context.WithCancel(context.WithoutCancel(ctx))
	var watchers conc.WaitGroup
	watchers.Go(func() { a.beat(beating, info, &progress, stop) })
	watchers.Go(func() {
		select {
		case <-activity.GetWorkerStopChannel(ctx):
			stop(nil)
		case <-beating.Done():
		}
	})
	defer watchers.Wait()
	defer done()

	err := a.worker.Do(working, t, info.Attempt > 1, func(p remote.Progress) { progress.Store(&p) })
	switch {
	case err == nil:
		a.log.Info("reported", "job", id)
		return nil
	case errors.Is(context.Cause(working), errCancelled):
		a.log.Info("cancelled", "job", id)
		// The SDK passes a cancellation on only if its own heartbeat has seen it.
		activity.RecordHeartbeat(ctx)
		return temporal.NewCanceledError()
	}
	return toTemporal(err)
}

// beat sends heartbeats until ctx ends. The SDK's own would stop the job as soon as the server
// is out of reach, and so cut short every paid call in the fleet whenever the server restarts.
func (a *attempts) beat(
	ctx context.Context, info activity.Info, progress *atomic.Pointer[remote.Progress], stop context.CancelCauseFunc,
) {
	slowest := min(maxBeatInterval, info.HeartbeatTimeout/4)
	sent, sentAt := progress.Load(), time.Now()
	for ticks := time.Tick(max(min(minBeatInterval, slowest), time.Millisecond)); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		latest := progress.Load()
		if latest == sent && time.Since(sentAt) < slowest-minBeatInterval/2 {
			continue
		}
		asking, cancel := context.WithTimeout(ctx, answerTimeout)
		err := a.server.RecordActivityHeartbeat(asking, info.TaskToken, latest)
		cancel()
		switch {
		case err == nil:
			sent, sentAt = latest, time.Now()
		case temporal.IsCanceledError(err):
			sent, sentAt = latest, time.Now()
			stop(errCancelled)
		case isNotFound(err):
			// The job has gone to another worker, or its workflow is over.
			stop(nil)
			return
		}
	}
}
