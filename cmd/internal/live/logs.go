package live

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/providers/transcript"
)

func logPath(s store.Store, run, node string) string {
	return filepath.Join(s.NodeDir(run, node), store.LogName)
}

// lastLine returns the last line of a log that is not blank.
func lastLine(path string) string {
	text, _ := report.Tail(path, 4<<10)
	text = strings.TrimSpace(text)
	return text[strings.LastIndexAny(text, "\r\n")+1:]
}

// Log reads a node's log as it grows.
type Log struct {
	path   string
	offset int64
	lines  *transcript.Lines
}

// OpenLog returns a log that gives its lines to each. The node need not have begun.
func OpenLog(s store.Store, run, node string, each func(line string)) *Log {
	return &Log{path: logPath(s, run, node), lines: transcript.NewLines(func(l transcript.Line) {
		if l.TooLong {
			each("[a very long line is left out]")
		} else {
			each(string(l.Bytes))
		}
	})}
}

// Read passes on the whole lines that are new.
func (l *Log) Read() error {
	file, err := os.Open(l.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	n, err := io.Copy(l.lines, io.NewSectionReader(file, l.offset, 1<<62))
	l.offset += n
	return err
}

// Flush passes on a last line that has no end.
func (l *Log) Flush() { l.lines.Flush() }
