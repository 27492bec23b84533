package cli

import (
	"errors"
	"io"
	"slices"
	"sync"
	"syscall"
	"time"
)

// patience is how long a write waits for its reader before the command goes on without.
const patience = 100 * time.Millisecond

// outbox makes writes in their order, and holds on to those that their reader is not ready for.
type outbox struct {
	mu    sync.Mutex
	queue []pendingWrite
	// emptied is closed while the queue is empty.
	emptied chan struct{}
}

type pendingWrite struct {
	to     io.Writer
	text   []byte
	result chan error
}

func newOutbox() *outbox {
	o := &outbox{emptied: make(chan struct{})}
	close(o.emptied)
	return o
}

// written returns a channel that is closed once no write is pending.
func (o *outbox) written() <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.emptied
}

func (o *outbox) writerTo(to io.Writer) io.Writer { return outboxWriter{o, to} }

type outboxWriter struct {
	outbox *outbox
	to     io.Writer
}

// Write fails only for what is known in time, such as a full disk. A reader that has left is no failure.
func (w outboxWriter) Write(text []byte) (int, error) {
	write := pendingWrite{to: w.to, text: slices.Clone(text), result: make(chan error, 1)}
	if isFirst := w.outbox.add(write); !isFirst {
		return len(text), nil
	}
	select {
	case err := <-write.result:
		if err != nil && !errors.Is(err, syscall.EPIPE) {
			return 0, err
		}
	case <-time.After(patience):
	}
	return len(text), nil
}

func (o *outbox) add(write pendingWrite) (isFirst bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue = append(o.queue, write)
	if len(o.queue) > 1 {
		return false
	}
	o.emptied = make(chan struct{})
	go o.drain(write)
	return true
}

func (o *outbox) drain(write pendingWrite) {
	for more := true; more; {
		_, err := write.to.Write(write.text)
		result := write.result
		// The queue is up to date before the writer learns of its result, and writes again.
		write, more = o.next()
		result <- err
	}
}

// next drops the write that has been made, and returns the one after it.
func (o *outbox) next() (write pendingWrite, more bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue = o.queue[1:]
	if len(o.queue) == 0 {
		close(o.emptied)
		return pendingWrite{}, false
	}
	return o.queue[0], true
}
