package remote

import (
	"slices"
	"sync"
)

// maxRefsPerCall keeps the refs of one git call well within the size of a command line.
const maxRefsPerCall = 200

// combiner makes one call for all the items that arrived during the last one, so that
// the number of git processes follows the remote's speed and not the number of jobs.
type combiner[T any] struct {
	call func([]T) error

	// running is held during a call.
	running sync.Mutex
	// mu guards next, the group that items are still added to.
	mu   sync.Mutex
	next *group[T]
}

// group is the items of one call, and its result.
type group[T any] struct {
	items []T
	once  sync.Once
	err   error
}

// add returns the result of the call that item was part of.
func (c *combiner[T]) add(item T) error {
	c.mu.Lock()
	if c.next == nil || len(c.next.items) == maxRefsPerCall {
		c.next = new(group[T])
	}
	g := c.next
	g.items = append(g.items, item)
	c.mu.Unlock()
	g.once.Do(func() {
		c.running.Lock()
		defer c.running.Unlock()
		c.mu.Lock()
		if c.next == g {
			c.next = nil
		}
		c.mu.Unlock()
		g.err = c.call(slices.Clip(g.items))
	})
	return g.err
}
