package git

import (
	"errors"
	"maps"
	"strings"
)

// Delta says how many of each line a change adds, or below zero removes, wherever in the file they stand.
type Delta map[string]int

// Delta returns the difference between two blobs, either of which may be absent.
func (r *Repo) Delta(before, after ID) (Delta, error) {
	delta := Delta{}
	if err := errors.Join(r.countLines(delta, before, -1), r.countLines(delta, after, +1)); err != nil {
		return nil, err
	}
	maps.DeleteFunc(delta, func(_ string, count int) bool { return count == 0 })
	return delta, nil
}

func (r *Repo) countLines(delta Delta, id ID, each int) error {
	if id == "" {
		return nil
	}
	blob, err := r.Read(string(id))
	for line := range strings.Lines(string(blob.Data)) {
		delta[strings.TrimRight(line, "\r\n")] += each
	}
	return err
}

// Contains reports whether d adds and removes all the lines that part does.
func (d Delta) Contains(part Delta) bool {
	for line, count := range part {
		if count > 0 && d[line] < count || count < 0 && d[line] > count {
			return false
		}
	}
	return true
}
