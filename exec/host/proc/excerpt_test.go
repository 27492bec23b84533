package proc

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestExcerptKeepsBothEnds(t *testing.T) {
	var e Excerpt
	for i := range 100_000 {
		_, _ = fmt.Fprintf(&e, "\x1b[31mline %d\x1b[0m\r\n", i)
	}
	got := e.String()
	hasBothEnds := strings.HasPrefix(got, "line 0\nline 1\n") && strings.HasSuffix(got, "\nline 99999\n")
	if !hasBothEnds || !strings.Contains(got, "bytes left out") {
		t.Errorf("got %q", got)
	}
}

func TestExcerptOfShortOutputIsWhole(t *testing.T) {
	var e Excerpt
	text := strings.Repeat("é\tb\n", 1500)
	_, _ = e.Write([]byte(text))
	if e.String() != text {
		t.Errorf("got %q", e.String())
	}
}

func TestExcerptIsBoundedPlainText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var e Excerpt
		piece := rapid.SampledFrom([]string{"a", "€", "\xff", "\x1b[", "\x1b]0;", "\n", "\r", "\x00", "\u009b"})
		for range rapid.IntRange(0, 20).Draw(t, "writes") {
			_, _ = e.Write([]byte(strings.Repeat(piece.Draw(t, "piece"), rapid.IntRange(1, 4000).Draw(t, "times"))))
		}
		got := e.String()
		isPlainText := utf8.ValidString(got) && !strings.ContainsAny(got, "\x1b\x00\r\u009b")
		if len(got) > headBytes+tailBytes+100 || !isPlainText {
			t.Fatalf("got %d bytes: %q", len(got), got)
		}
	})
}
