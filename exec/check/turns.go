package check

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"phax.dev/phax/exec/host/proc"
)

// Turns bounds the gate suites that run at once, across all of a repository's runs.
type Turns struct {
	// Dir holds a lock file for each place.
	Dir string
	// Memory, if set, replaces proc.ReadMemory.
	Memory func() (proc.Memory, bool)

	// line lets one of this process's suites at a time look for a place, in the order in which they came.
	line     chan struct{}
	makeLine sync.Once

	mu sync.Mutex
	// started holds when each of this process's suites that are running did so.
	started map[*flock.Flock]time.Time
	// ended wakes the first in line. The end of another process's suite has to be polled for.
	ended chan struct{}
}

const (
	pollForPlace = 20 * time.Millisecond
	// A suite is taken to need this much more memory for as long as it is young.
	growth = 512 << 20
	youth  = 10 * time.Second
)

// await waits for one of limit places.
func (t *Turns) await(ctx context.Context, limit int) (end func(), err error) {
	t.makeLine.Do(func() {
		t.line = make(chan struct{}, 1)
		t.ended = make(chan struct{}, 1)
		t.started = map[*flock.Flock]time.Time{}
	})
	select {
	case t.line <- struct{}{}:
		defer func() { <-t.line }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := os.MkdirAll(t.Dir, 0o700); err != nil {
		return nil, err
	}
	for {
		place, err := t.takePlace(limit)
		if err != nil {
			return nil, err
		}
		if place != nil {
			return func() { t.leave(place) }, nil
		}
		select {
		case <-t.ended:
		case <-time.After(pollForPlace):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// takePlace returns nil if no place is free. The first is to be had however short memory is, so that work goes on.
func (t *Turns) takePlace(limit int) (*flock.Flock, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for n := range limit {
		if n == 1 && t.isMemoryShort() {
			break
		}
		place := flock.New(filepath.Join(t.Dir, strconv.Itoa(n)+".lock"))
		locked, err := place.TryLock()
		if err != nil {
			return nil, err
		}
		if locked {
			t.started[place] = time.Now()
			return place, nil
		}
	}
	return nil, nil
}

func (t *Turns) leave(place *flock.Flock) {
	_ = place.Close()
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.started, place)
	select {
	case t.ended <- struct{}{}:
	default:
	}
}

// isMemoryShort reports whether one more suite would leave less than a tenth of the memory.
func (t *Turns) isMemoryShort() bool {
	read := t.Memory
	if read == nil {
		read = proc.ReadMemory
	}
	memory, known := read()
	needed := memory.Total/10 + growth
	for _, start := range t.started {
		if time.Since(start) < youth {
			needed += growth
		}
	}
	return known && memory.Available < needed
}
