package runner

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/run/store"
)

// nodeLog is a node's log, opened at its first line.
type nodeLog struct {
	dir    string
	masker *secret.Masker

	mu   sync.Mutex
	file *os.File
}

// Write appends text that is already masked.
func (l *nodeLog) Write(p []byte) (n int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		if err := os.MkdirAll(l.dir, 0o700); err != nil {
			return 0, err
		}
		if l.file, err = os.OpenFile(filepath.Join(l.dir, store.LogName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
			return 0, err
		}
	}
	return l.file.Write(p)
}

// printf adds a line of phax's own, which is not worth failing a phase for.
func (l *nodeLog) printf(format string, args ...any) {
	_, _ = io.WriteString(l, l.masker.String(fmt.Sprintf(format, args...))+"\n")
}

func (l *nodeLog) close() {
	if l.file != nil {
		_ = l.file.Close()
	}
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

// boundedBuffer keeps the first megabyte of a command's output.
type boundedBuffer struct{ data []byte }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	b.data = append(b.data, p[:min(len(p), 1<<20-len(b.data))]...)
	return len(p), nil
}
