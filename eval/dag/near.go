package dag

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the name that word is most likely a slip for, or "" if none is close.
func Nearest(word string, names []string) string {
	best, bound := "", max(2, len(word)/3)+1
	for _, name := range names {
		if diff := len(name) - len(word); diff >= bound || -diff >= bound {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name)); d < bound {
			best, bound = name, d
		}
	}
	return best
}
