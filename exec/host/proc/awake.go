package proc

import (
	"context"
	"sync"
	"time"
)

const (
	// beat is how often a stopwatch is read while something waits for it.
	beat = 50 * time.Millisecond
	// longestBeat is the most that the time between two readings counts for.
	longestBeat = 250 * time.Millisecond
)

// stopwatch measures the time for which this process was awake. A long gap between two readings means
// that it was suspended or that the machine slept, which is not the fault of whatever is being timed.
type stopwatch struct {
	mu       sync.Mutex
	lastRead time.Time
	elapsed  time.Duration
}

func startStopwatch() *stopwatch { return &stopwatch{lastRead: time.Now()} }

// read must be called at every beat, or the time in between is taken for sleep.
func (s *stopwatch) read() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	s.elapsed += min(now.Sub(s.lastRead), longestBeat)
	s.lastRead = now
	return s.elapsed
}

// WithTimeout is context.WithTimeout for time in which phax is awake. When that
// is up, the context is cancelled with context.DeadlineExceeded as its cause.
func WithTimeout(parent context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	awake := startStopwatch()
	go func() {
		for awake.read() < limit {
			select {
			case <-ctx.Done():
				return
			case <-time.After(beat):
			}
		}
		cancel(context.DeadlineExceeded)
	}()
	return ctx, func() { cancel(nil) }
}
