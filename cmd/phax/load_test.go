package main

import (
	"math"
	"strings"
	"testing"
	"time"

	"phax.dev/phax/exec/fault"
)

func TestEvaluationIsBounded(t *testing.T) {
	for want, b := range map[string]bound{
		"limit of 1ms": {time.Millisecond, math.MaxUint64},
		"of memory":    {time.Minute, 1},
	} {
		finished, err := b.watch(t.Context(), "plan.cue", func() error { <-t.Context().Done(); return nil })
		if finished || err == nil || fault.From(err).Kind != fault.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: finished is %v, with %v", want, finished, err)
		}
	}
}
