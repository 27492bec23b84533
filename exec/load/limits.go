package load

import (
	"context"
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"

	"phax.dev/phax/exec/host/proc"
)

// limits are what one evaluation may take.
type limits struct {
	Time time.Duration
	// Memory is in bytes.
	Memory uint64
}

// defaultLimits leave room to refuse within 15 s and 2 GB.
var defaultLimits = limits{Time: 12 * time.Second, Memory: 1 << 30}

// watch returns nil once done is closed, or else why to give up on this process's work.
// CUE cannot be cancelled, so the process must then end. One huge allocation can hold watch up.
func (l limits) watch(ctx context.Context, done <-chan struct{}) error {
	timed, cancel := proc.WithTimeout(context.WithoutCancel(ctx), l.Time)
	defer cancel()
	tick := time.Tick(20 * time.Millisecond)
	for {
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-timed.Done():
			return l.overTime()
		case <-tick:
			if memoryInUse() > l.Memory {
				return l.overMemory()
			}
		}
	}
}

// enforce has the system refuse this process any memory far over the limit, which watch would see too late.
func (l limits) enforce() {
	// Garbage is collected before it can count.
	debug.SetMemoryLimit(int64(l.Memory / 10 * 9))
	// The system counts what the runtime has mapped and does not use, too.
	hardLimit := l.Memory + 1<<30
	// This fails if a lower limit is set already, and on macOS, where only watch bounds the process.
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: hardLimit, Max: hardLimit})
}

func (l limits) overTime() error { return overLimit(l.Time.String()) }

func (l limits) overMemory() error {
	return overLimit(fmt.Sprintf("%g GB of memory", float64(l.Memory)/(1<<30)))
}

func overLimit(limit string) error {
	return fmt.Errorf("takes over the limit of %s to evaluate; look for a runaway expression, or split it", limit)
}

func memoryInUse() uint64 {
	samples := []metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/stacks:bytes"},
	}
	metrics.Read(samples)
	return samples[0].Value.Uint64() + samples[1].Value.Uint64()
}
