package check

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// Turns bounds the gate suites that run at once, across all of a repository's runs.
type Turns struct {
	// Dir holds a lock file for each place.
	Dir string

	once sync.Once
	// queue holds this process's suites, so that only other processes' have to be polled for.
	queue chan struct{}
}

// await waits for one of limit places.
func (t *Turns) await(ctx context.Context, limit int) (end func(), err error) {
	t.once.Do(func() { t.queue = make(chan struct{}, limit) })
	select {
	case t.queue <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	lock, err := t.lockAny(ctx, limit)
	if err != nil {
		<-t.queue
		return nil, err
	}
	return func() {
		_ = lock.Close()
		<-t.queue
	}, nil
}

func (t *Turns) lockAny(ctx context.Context, limit int) (*flock.Flock, error) {
	if err := os.MkdirAll(t.Dir, 0o700); err != nil {
		return nil, err
	}
	for {
		for n := range limit {
			lock := flock.New(filepath.Join(t.Dir, strconv.Itoa(n)+".lock"))
			if locked, err := lock.TryLock(); locked || err != nil {
				return lock, err
			}
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
