package pool

import (
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// stamp is an empty folder beside a worktree, whose age says when something last happened there. Its time
// comes from the clock of the worktree's own files, which lags behind the process's.
type stamp string

const (
	// freshStamp is when every file was last as git writes it.
	freshStamp stamp = "fresh"
	// seenStamp is when the ignored files were last accounted for.
	seenStamp stamp = "seen"
	// visitStamp is when a person last asked for the worktree.
	visitStamp stamp = "visited"
)

func stampsOf(worktree string) string { return worktree + ".stamps" }

func (s stamp) path(worktree string) string { return filepath.Join(stampsOf(worktree), string(s)) }

// set gives the stamp the present time. A new one has the mode that git gives a new folder.
func (s stamp) set(worktree string) error {
	if unix.Utimes(s.path(worktree), nil) == nil {
		return nil
	}
	return os.MkdirAll(s.path(worktree), 0o777)
}

// time returns the zero time for a stamp that is not set.
func (s stamp) time(worktree string) time.Time {
	info, err := os.Stat(s.path(worktree))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// touchedSince reports whether a file's content, mode, times, attributes or number of names may have changed.
// It goes by the time of the last change of status, which no program can set.
func touchedSince(path string, since time.Time) bool {
	var status unix.Stat_t
	return unix.Lstat(path, &status) == nil && !time.Unix(status.Ctim.Unix()).Before(since)
}
