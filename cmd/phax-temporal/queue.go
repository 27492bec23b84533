package main

import (
	"context"
	"crypto/rand"
	"errors"
	"math/bits"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/remote"
)

// helloTimeout is how long the workers have to show that one of them is there.
const helloTimeout = 8 * time.Second

// queue is a remote.Queue on one of Temporal's task queues. A ticket is a workflow.
type queue struct {
	server  func() (client.Client, error)
	options client.Options
	name    string
	// patience is how long a run waits for a server or for workers that were there before.
	patience time.Duration

	// queued and running count the tickets that are followed.
	queued, running atomic.Int64

	mu sync.Mutex
	// checked is when a worker last answered a check, and checking says that another is under way.
	checked  time.Time
	checking bool
	// absent is the error of the last check, and missed when checks began to fail.
	absent error
	missed time.Time
}

// Check runs a workflow, since the server goes on listing a worker for minutes after it has died.
func (q *queue) Check(ctx context.Context) error {
	server, err := q.server()
	if err != nil {
		return err
	}
	starting, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	run, err := server.ExecuteWorkflow(starting, client.StartWorkflowOptions{
		ID:                       "phax/hello/" + rand.Text(),
		TaskQueue:                q.name,
		WorkflowExecutionTimeout: helloTimeout,
		// One that is handed to a worker just as it dies goes to another in time.
		WorkflowTaskTimeout: helloTimeout / 4,
	}, helloWorkflow)
	if err != nil {
		return serverFault(q.options, err)
	}
	waiting, cancel := context.WithTimeout(ctx, helloTimeout+answerTimeout)
	defer cancel()
	var format int
	err = run.Get(waiting, &format)
	if err == nil {
		return remote.CheckFormat("a worker on the task queue "+q.name, format, remote.Format)
	}
	if _, ended := errors.AsType[*temporal.WorkflowExecutionError](err); !ended {
		return serverFault(q.options, err)
	}
	return fault.New(fault.Preflight, "no worker is listening on the task queue %s: "+
		"start one with `%s worker --address %s --namespace %s --task-queue %s --repo URL`",
		q.name, remote.Program, q.options.HostPort, q.options.Namespace, q.name)
}

// workers returns the error of the last check, with how long checks have failed for, and begins another if one is due.
func (q *queue) workers(ctx context.Context) (absentFor time.Duration, absent error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if began := time.Now(); !q.checking && began.Sub(q.checked) > helloTimeout {
		q.checking = true
		go func() {
			err := q.Check(ctx)
			q.mu.Lock()
			defer q.mu.Unlock()
			if q.absent == nil {
				q.missed = began
			}
			q.checking = false
			q.absent = err
			if err == nil {
				q.checked = time.Now()
			}
		}()
	}
	return time.Since(q.missed), q.absent
}

func (q *queue) Start(ctx context.Context, t remote.Ticket) error {
	// Temporal has five levels, and serves 1 first. The longest chains get it, as they do locally.
	const levels = 5
	options := client.StartWorkflowOptions{
		ID:                       t.ID,
		TaskQueue:                q.name,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING,
		Priority:                 temporal.Priority{PriorityKey: max(1, levels+1-bits.Len(uint(max(t.Rank, 1))))},
	}
	return q.retry(ctx, func(ctx context.Context, server client.Client) error {
		_, err := server.ExecuteWorkflow(ctx, options, phaseWorkflow, t)
		return err
	})
}

func (q *queue) Cancel(ctx context.Context, id string) error {
	return q.retry(ctx, func(ctx context.Context, server client.Client) error {
		if err := server.CancelWorkflow(ctx, id, ""); !isNotFound(err) {
			return err
		}
		return nil
	})
}

// retry repeats a request while the server is out of reach, for as long as patience lasts.
func (q *queue) retry(ctx context.Context, request func(context.Context, client.Client) error) error {
	server, err := q.server()
	if err != nil {
		return err
	}
	// The SDK repeats a request under the same request id, so that it takes effect once.
	ctx, cancel := context.WithTimeout(ctx, q.patience)
	defer cancel()
	for {
		err := request(ctx, server)
		if err == nil {
			return nil
		}
		if !isTransient(err) || !pause(ctx, time.Second) {
			return serverFault(q.options, err)
		}
	}
}

// pause reports whether ctx outlasted d.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
