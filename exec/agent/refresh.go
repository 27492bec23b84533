package agent

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	refreshPoll = 50 * time.Millisecond
	// longestRefresh is how long other calls wait for a CLI that turns out not to refresh.
	longestRefresh = 15 * time.Second
)

// awaitTurnToRefresh lets one call at a time start on a login that is due, since a refresh token
// can be spent once. The others start when it is refreshed, or at the latest when ctx ends.
func (p *process) awaitTurnToRefresh(ctx context.Context) error {
	if p.LoginIsDue == nil || !p.LoginIsDue() {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(p.launch.Mirror), 0o700); err != nil {
		return err
	}
	turn := flock.New(p.launch.Mirror + ".lock")
	if _, err := turn.TryLockContext(ctx, refreshPoll); err != nil {
		return err
	}
	go func() {
		defer func() { _ = turn.Close() }()
		for began := time.Now(); ctx.Err() == nil && p.LoginIsDue() && time.Since(began) < longestRefresh; {
			time.Sleep(refreshPoll)
		}
	}()
	return nil
}
