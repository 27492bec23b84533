package dag

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Match reports whether entry covers path: as the path itself, as a folder above
// it, or as a glob. The path comes first because names like [id].tsx are common.
func Match(entry, path string) bool {
	if rest, ok := strings.CutPrefix(path, strings.TrimSuffix(entry, "/")); ok && (rest == "" || rest[0] == '/') {
		return true
	}
	return doublestar.MatchUnvalidated(entry, path)
}

// MatchAny reports whether one of the entries covers path.
func MatchAny(entries []string, path string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool { return Match(entry, path) })
}
