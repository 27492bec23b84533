package work

import (
	"io"
	"sync"
)

// Captured keeps the first megabyte of a command's output.
type Captured struct{ Data []byte }

func (c *Captured) Write(p []byte) (int, error) {
	const most = 1 << 20
	room := most - len(c.Data)
	c.Data = append(c.Data, p[:min(len(p), room)]...)
	return len(p), nil
}

// limitedWriter passes on its first bytes, and drops the rest.
type limitedWriter struct {
	w    io.Writer
	left int
}

func (l *limitedWriter) Write(p []byte) (int, error) {
	n := min(len(p), l.left)
	l.left -= n
	if n == 0 {
		return len(p), nil
	}
	_, err := l.w.Write(p[:n])
	return len(p), err
}

// lockedWriter lets a command's two streams share one writer.
type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}
