package guard

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"phax.dev/phax/exec/repo/git"
)

func TestMain(m *testing.M) {
	// A seed on the command line replaces this one.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// marked draws one of the ways in which git may write a conflict between two texts.
func marked(t *rapid.T, a, b string) string {
	if rapid.Bool().Draw(t, "swapped") {
		a, b = b, a
	}
	size := rapid.IntRange(7, 9).Draw(t, "marker size")
	label := func() string {
		return " " + git.MarkerLabel + rapid.StringMatching(`[a-z]{1,4}`).Draw(t, "side") + "\n"
	}
	var base string
	if rapid.Bool().Draw(t, "diff3") {
		base = strings.Repeat("|", size) + " 1234567\nthe base\n"
	}
	marker := func(mark string) string { return strings.Repeat(mark, size) }
	return marker("<") + label() + a + base + marker("=") + "\n" + b + marker(">") + label()
}

func TestAConflictIsTheSameHoweverItIsWritten(t *testing.T) {
	lines := rapid.StringMatching(`([a-c ]{0,3}\r?\n){0,3}`)
	rapid.Check(t, func(t *rapid.T) {
		a, b, c := lines.Draw(t, "a"), lines.Draw(t, "b"), lines.Draw(t, "c")
		// The second conflict has a third side, and the text between them an underline.
		file := func(context string) string {
			return context + marked(t, a, b) + "Title\n=======\n" + marked(t, marked(t, a, b), c)
		}
		context := lines.Draw(t, "context")
		plain, hunks := withoutSideNames(file(context))
		if again, _ := withoutSideNames(file(context)); again != plain || hasLabel([]byte(plain)) {
			t.Fatalf("one conflict reads as\n%s\nand as\n%s", plain, again)
		}
		if _, elsewhere := withoutSideNames(file("moved\n")); len(hunks) != 3 || !slices.Equal(elsewhere, hunks) {
			t.Fatalf("the conflicts %q become %q by an edit outside them", hunks, elsewhere)
		}
		if _, other := withoutSideNames(marked(t, a, b+"more\n")); other[0] == hunks[0] {
			t.Fatalf("another conflict reads as %q too", other[0])
		}
	})
}
