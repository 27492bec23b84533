package work

import (
	"strings"
	"testing"
)

func TestSplitTrailers(t *testing.T) {
	for _, c := range []struct{ body, prose, trailers string }{
		{"", "", ""},
		{"Why.\n\nAnd how.\n", "Why.\n\nAnd how.", ""},
		{"Refs: 12", "", "Refs: 12"},
		{"Why.\n\nRefs: 12\n  and 13\nSigned-off-by: A\n", "Why.", "Refs: 12\n  and 13|Signed-off-by: A"},
		{"Why.\n\nRefs: 12\n\nSigned-off-by: A", "Why.", "Refs: 12|Signed-off-by: A"},
		{"Why.\nSigned-off-by: A", "Why.", "Signed-off-by: A"},
		{"Why.\n\nCo-authored-by: B\nFixes #12", "Why.\n\nFixes #12", "Co-authored-by: B"},
		{"It has one\nreason: speed.", "It has one\nreason: speed.", ""},
		{"Refs: 12\n\nSee\nhttps://example.com", "Refs: 12\n\nSee\nhttps://example.com", ""},
	} {
		prose, trailers := splitTrailers(c.body)
		if prose != c.prose || strings.Join(trailers, "|") != c.trailers {
			t.Errorf("splitTrailers(%q) = %q, %q", c.body, prose, trailers)
		}
	}
}
