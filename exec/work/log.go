package work

import (
	"os"
	"path/filepath"
	"sync"

	"phax.dev/phax/exec/run/store"
)

// nodeLog is a node's log, opened at its first line.
type nodeLog struct {
	dir string

	mu   sync.Mutex
	file *os.File
}

// Write appends text that is already masked.
func (l *nodeLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		if err := l.open(); err != nil {
			return 0, err
		}
	}
	return l.file.Write(p)
}

func (l *nodeLog) open() (err error) {
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	l.file, err = os.OpenFile(filepath.Join(l.dir, store.LogName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return err
}

func (l *nodeLog) close() {
	if l.file != nil {
		_ = l.file.Close()
	}
}
