package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/exec/run/state"
)

// LastArchived returns the run of a name that was archived last, or nil if there is none or it is damaged.
func (s Store) LastArchived(name string) *state.Run {
	folder := filepath.Join(s.Dir, "archive")
	entries, _ := os.ReadDir(folder)
	for _, entry := range slices.Backward(entries) {
		if !strings.HasPrefix(entry.Name(), name+"@") {
			continue
		}
		// Archiving is the way on from a damaged journal, which must not stop the next run too.
		run, _, _ := s.replay(filepath.Join(folder, entry.Name()), nil)
		return run
	}
	return nil
}

// ParseStamp returns the time that Stamp wrote. The fraction of a second may be left out.
func ParseStamp(stamp string) (when time.Time, ok bool) {
	when, err := time.Parse("20060102-150405", stamp)
	return when, err == nil
}
