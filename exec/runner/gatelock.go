package runner

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// gateLocks bounds the gate suites that run at once, across all of a repository's runs.
type gateLocks struct {
	dir  string
	once sync.Once
	// turns queues this process's suites, so that only other processes' have to be polled for.
	turns chan struct{}
}

// acquire waits for one of limit places.
func (g *gateLocks) acquire(ctx context.Context, limit int) (release func(), err error) {
	g.once.Do(func() { g.turns = make(chan struct{}, limit) })
	select {
	case g.turns <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	lock, err := g.lockAny(ctx, limit)
	if err != nil {
		<-g.turns
		return nil, err
	}
	return func() {
		_ = lock.Close()
		<-g.turns
	}, nil
}

func (g *gateLocks) lockAny(ctx context.Context, limit int) (*flock.Flock, error) {
	if err := os.MkdirAll(g.dir, 0o700); err != nil {
		return nil, err
	}
	for {
		for n := range limit {
			lock := flock.New(filepath.Join(g.dir, strconv.Itoa(n)+".lock"))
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
