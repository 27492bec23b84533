package histories

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// marker matches the line of a conflict marker. Those of a conflict within the common ancestor are longer.
var marker = regexp.MustCompile(`(?m)^(<{7,}|\|{7,}|={7,}|>{7,}).*$`)

func hasMarkers(text string) bool { return marker.MatchString(text) }

// withoutLabels returns a conflicted file in a form that does not depend on who met the conflict.
func withoutLabels(text string) string { return marker.ReplaceAllString(text, "$1") }

// resolve keeps, once each, the lines of a conflicted file that neither side has removed.
// It is how both the agent and people resolve a conflict.
func resolve(text string) string {
	var all, ours, ancestor, theirs []string
	sides := []*[]string{&ours, &ancestor, &theirs}
	for line := range strings.Lines(withoutLabels(text)) {
		switch {
		case line == "<<<<<<<\n":
			sides = []*[]string{&ours}
		case line == "|||||||\n":
			sides = []*[]string{&ancestor}
		case line == "=======\n":
			sides = []*[]string{&theirs}
		case line == ">>>>>>>\n":
			sides = []*[]string{&ours, &ancestor, &theirs}
		case !hasMarkers(line):
			for _, side := range sides {
				*side = append(*side, line)
			}
			if !slices.Contains(all, line) {
				all = append(all, line)
			}
		}
	}
	isRemoved := func(line string) bool {
		return slices.Contains(ancestor, line) && (!slices.Contains(ours, line) || !slices.Contains(theirs, line))
	}
	return strings.Join(slices.DeleteFunc(all, isRemoved), "")
}

func TestResolveKeepsWhatBothSidesMeant(t *testing.T) {
	conflict := "first\n<<<<<<< ours\nadded\nboth\n||||||| base\nremoved\n=======\nremoved\nboth\nnew\n>>>>>>> theirs\n"
	if got, want := resolve(conflict), "first\nadded\nboth\nnew\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
