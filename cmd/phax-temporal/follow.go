package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/sourcegraph/conc"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/remote"
)

const (
	// A ticket's progress is asked for this often, unless that would exceed maxPollsPerSecond.
	// Queued tickets have a share of their own, so they slow no running one.
	pollInterval      = 500 * time.Millisecond
	maxPollsPerSecond = 40
	// queuedGrace is how long a ticket waits before it is asked whether any worker is left.
	queuedGrace = 2 * time.Second
)

// Follow waits for the workflow's end, which the server tells at once, and meanwhile polls its heartbeats.
func (q *queue) Follow(ctx context.Context, id string, onProgress func(remote.Progress)) (*fault.Error, error) {
	server, err := q.server()
	if err != nil {
		return nil, err
	}
	var polling conc.WaitGroup
	defer polling.Wait()
	waiting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	polling.Go(func() { stop(q.poll(ctx, waiting, server, id, onProgress)) })
	for {
		err := server.GetWorkflow(waiting, id, "").Get(waiting, nil)
		if err == nil || isNotFound(err) {
			return nil, nil
		}
		if _, ended := errors.AsType[*temporal.WorkflowExecutionError](err); ended {
			return fromTemporal(err), nil
		}
		// Polling decides when to give up on the server.
		if !pause(waiting, time.Second) {
			return nil, context.Cause(waiting)
		}
	}
}

// poll passes on a ticket's progress until waiting ends, or the server or the workers have been gone for too long.
func (q *queue) poll(
	ctx, waiting context.Context, server client.Client, id string, onProgress func(remote.Progress),
) error {
	var last remote.Progress
	// answered is when the server last answered, and held when a worker was last taken to have the ticket.
	answered, held := time.Now(), time.Now()
	for {
		if !q.awaitTurn(waiting, last) {
			return nil
		}
		p, err := describe(waiting, server, id)
		var trouble error
		var lasted time.Duration
		switch {
		case waiting.Err() != nil:
			return nil
		case err != nil:
			p = last
			held = time.Now()
			trouble = serverFault(q.options, err)
			lasted = time.Since(answered)
		case p.Waiting == "":
			answered, held = time.Now(), time.Now()
		default:
			answered = time.Now()
			if time.Since(held) > queuedGrace {
				lasted, trouble = q.workers(ctx)
				lasted = min(lasted, time.Since(held))
			}
		}
		if trouble != nil && lasted > q.patience {
			return fmt.Errorf("%w; the phase stays on the queue, and resume picks it up", trouble)
		} else if trouble != nil {
			p.Warning = fmt.Sprintf("%v; waiting for up to %s", trouble, q.patience)
		}
		if !reflect.DeepEqual(p, last) {
			onProgress(p)
		}
		last = p
	}
}

// awaitTurn waits until a ticket is next to be asked about, and reports whether ctx outlasted that.
func (q *queue) awaitTurn(ctx context.Context, last remote.Progress) bool {
	peers := &q.queued
	if last.Events.Attempt != "" && last.Waiting == "" {
		peers = &q.running
	}
	interval := max(pollInterval, time.Duration(peers.Add(1))*time.Second/maxPollsPerSecond)
	defer peers.Add(-1)
	// Tickets that start together would otherwise ask together.
	return pause(ctx, interval/2+rand.N(interval))
}

// describe returns a ticket's last heartbeat, or why no worker has it.
func describe(ctx context.Context, server client.Client, id string) (p remote.Progress, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	described, err := server.DescribeWorkflow(ctx, id, "")
	if err != nil {
		return p, err
	}
	p.Waiting = remote.NoWorkerYet
	for _, a := range described.RawResponse.GetPendingActivities() {
		// A worker of another format refuses the ticket, so what cannot be read here can be passed over.
		_ = converter.GetDefaultDataConverter().FromPayloads(a.GetHeartbeatDetails(), &p)
		if a.GetState() != enums.PENDING_ACTIVITY_STATE_SCHEDULED {
			p.Waiting = ""
		} else if a.GetAttempt() > 1 {
			p.Waiting = fmt.Sprintf("waiting for another worker, for attempt %d", a.GetAttempt())
		}
	}
	return p, nil
}
