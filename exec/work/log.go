package work

import (
	"io"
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
	// end is the size of the file, once it is open.
	end int64
}

// section is a part of a log.
type section struct{ start, length int64 }

// Write appends text that is already masked.
func (l *nodeLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		if err := l.open(); err != nil {
			return 0, err
		}
	}
	n, err := l.file.Write(p)
	l.end += int64(n)
	return n, err
}

func (l *nodeLog) size() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.end
}

func (l *nodeLog) open() (err error) {
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	l.file, err = os.OpenFile(filepath.Join(l.dir, store.LogName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		l.end, err = l.file.Seek(0, io.SeekEnd)
	}
	return err
}

func (l *nodeLog) close() {
	if l.file != nil {
		_ = l.file.Close()
	}
}
