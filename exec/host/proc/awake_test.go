package proc

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAStopwatchLeavesOutSleep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		awake := startStopwatch()
		for _, gap := range []time.Duration{beat, beat, time.Hour, beat} {
			time.Sleep(gap)
			awake.read()
		}
		if got, want := awake.read(), 3*beat+longestBeat; got != want {
			t.Errorf("it shows %v, want %v", got, want)
		}
	})
}

func TestWithTimeoutEndsAtItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		ctx, cancel := WithTimeout(t.Context(), time.Minute)
		defer cancel()
		<-ctx.Done()
		if took := time.Since(began); took != time.Minute || !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
			t.Errorf("it ended after %v with %v", took, context.Cause(ctx))
		}
	})
}
