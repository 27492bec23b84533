package main

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/remote"
)

// The names that Temporal knows. They stay the same in every format, so that a mismatch can be told.
const (
	helloWorkflow = "phax.hello"
	phaseWorkflow = "phax.phase"
	phaseActivity = "phax.attempt"
	faultType     = "phax.fault"
)

const (
	// maxAttempts ends a phase that takes down every worker it is given to.
	maxAttempts = 8
	// attemptTimeout is there since Temporal wants a bound. The runner holds the real ones.
	attemptTimeout = 30 * 24 * time.Hour
)

// hello needs no activity slot, so a worker answers it however busy it is.
func hello(workflow.Context) (int, error) { return remote.Format, nil }

// phase has workers attempt a ticket until one has reported its ending. Failed gates are an ending too.
func phase(ctx workflow.Context, t remote.Ticket) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: attemptTimeout,
		HeartbeatTimeout:    t.HeartbeatTimeout,
		WaitForCancellation: true,
		RetryPolicy: &temporal.RetryPolicy{
			InitialInterval: 250 * time.Millisecond,
			MaximumInterval: 2 * time.Second,
			MaximumAttempts: maxAttempts,
		},
	})
	return workflow.ExecuteActivity(ctx, phaseActivity, t).Get(ctx, nil)
}

// maxDetailBytes bounds the excerpt of git's output that an error takes into Temporal.
const maxDetailBytes = 1000

// toTemporal returns an attempt's error in the form that decides whether it is retried.
func toTemporal(err error) error {
	stop := *fault.From(err)
	stop.Detail = stop.Detail[:min(len(stop.Detail), maxDetailBytes)]
	return temporal.NewApplicationErrorWithOptions(stop.Message, faultType, temporal.ApplicationErrorOptions{
		NonRetryable: stop.Kind != fault.Other && stop.Kind != fault.Interrupted,
		Details:      []any{stop},
	})
}

// fromTemporal explains a workflow's failure. It returns nil for one that was stopped.
func fromTemporal(err error) *fault.Error {
	if temporal.IsCanceledError(err) || temporal.IsTerminatedError(err) {
		return nil
	}
	if temporal.IsTimeoutError(err) {
		return fault.New(fault.Other, "its worker was lost, on the last of %d attempts", maxAttempts)
	}
	var stop fault.Error
	cause, ok := errors.AsType[*temporal.ApplicationError](err)
	if !ok || cause.Type() != faultType || cause.Details(&stop) != nil {
		return fault.New(fault.Other, "its workflow failed").Showing(err.Error())
	}
	// The next step is a command for the worker's machine, and it is the worker that was interrupted, not the run.
	stop.Next = ""
	if stop.Kind == fault.Interrupted {
		stop.Kind = fault.Other
	}
	return &stop
}
