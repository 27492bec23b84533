package runner

import (
	"context"
	"sync"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/work"
)

// A gate that is red on the base is no phase's fault, and every phase that starts there would buy the same fixes.

// Bases holds what is known of the project's gates on the base of each run. It is safe for concurrent use.
type Bases struct {
	mu    sync.Mutex
	byRun map[string]*base
}

// base is the base of one run.
type base struct {
	// turn is held by the node that is trying a gate on the base, or mending it. It guards the rest.
	turn chan struct{}
	// red says of each gate that has been tried whether it fails there.
	red map[string]bool
	// mend is what made the first node pass, and unmended says which gate that node could not mend.
	mend     []record.Edit
	unmended string
}

// Forget drops what is known of a run's base, so that its next try starts afresh.
func (b *Bases) Forget(run string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.byRun, run)
}

// of returns the base that a job starts from, or nil if it starts elsewhere or b is nil.
func (b *Bases) of(job *work.Job) *base {
	if b == nil || len(job.Node.Needs) > 0 {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byRun == nil {
		b.byRun = map[string]*base{}
	}
	if b.byRun[job.Run] == nil {
		b.byRun[job.Run] = &base{turn: make(chan struct{}, 1), red: map[string]bool{}}
	}
	return b.byRun[job.Run]
}

func (b *base) await(ctx context.Context) error {
	select {
	case b.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *base) release() { <-b.turn }

// admit waits while a node mends the base, and refuses new work if that has failed.
func (b *base) admit(ctx context.Context, job *work.Job) error {
	if b == nil {
		return nil
	}
	if err := b.await(ctx); err != nil {
		return err
	}
	defer b.release()
	if b.unmended == "" {
		return nil
	}
	const message = "not started, since the gate `%s` already fails on the base: " +
		"mend that in a commit, or have this phase need the one that does"
	return fault.New(fault.Gates, message, b.unmended).Then("%s", job.Command)
}
