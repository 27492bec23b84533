package work

import (
	"context"
	"sync"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/repo/pool"
)

// sandboxes keeps each worktree's sandbox open from one node to the next.
type sandboxes struct {
	mu   sync.Mutex
	open map[*pool.Slot]openSandbox
}

type openSandbox struct {
	*sandbox.Sandbox
	// run is the run whose view of the user's branches it has.
	run string
}

// of returns the sandbox of a worktree that the caller holds.
func (s *sandboxes) of(
	ctx context.Context, slot *pool.Slot, policy sandbox.Policy, run string,
) (*sandbox.Sandbox, error) {
	if current := s.current(slot); current.Sandbox != nil && current.run == run && current.Serves(policy) {
		return current.Sandbox, nil
	}
	s.close(slot)
	opened, err := sandbox.Open(ctx, policy)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[*pool.Slot]openSandbox{}
	}
	s.open[slot] = openSandbox{opened, run}
	return opened, nil
}

func (s *sandboxes) current(slot *pool.Slot) openSandbox {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open[slot]
}

func (s *sandboxes) close(slot *pool.Slot) {
	if current := s.current(slot); current.Sandbox != nil {
		current.Close()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, slot)
}

func (s *sandboxes) closeAll() {
	var closing conc.WaitGroup
	for _, each := range s.open {
		closing.Go(each.Close)
	}
	closing.Wait()
	clear(s.open)
}
