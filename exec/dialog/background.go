package dialog

import "context"

// background does writes in order, while the agent starts or runs.
type background struct {
	queue chan func() error
	done  chan struct{}
	// failed is cancelled with the first write's error as the cause.
	failed context.Context
}

func inBackground() *background {
	const queued = 8
	failed, fail := context.WithCancelCause(context.Background())
	b := &background{queue: make(chan func() error, queued), done: make(chan struct{}), failed: failed}
	go func() {
		defer close(b.done)
		defer fail(nil)
		for write := range b.queue {
			if err := write(); err != nil {
				fail(err)
			}
		}
	}()
	return b
}

func (b *background) add(write func() error) { b.queue <- write }

// wait returns when all writes are done. None may be added after it.
func (b *background) wait() {
	close(b.queue)
	<-b.done
}
