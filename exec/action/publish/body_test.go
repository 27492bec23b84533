package publish

import (
	"strings"
	"testing"
)

func TestWithReviewKeepsWhatPeopleWrote(t *testing.T) {
	const block = reviewStart + "\n\nnew\n" + reviewEnd
	for name, c := range map[string]struct{ body, want string }{
		"no body":      {"", block + "\n"},
		"no review":    {"Hello.\r\n", "Hello.\n\n" + block + "\n"},
		"both sides":   {"a\n" + reviewStart + "old" + reviewEnd + "\nb", "a\n\n" + block + "\nb"},
		"a quoted end": {reviewStart + reviewEnd + "old" + reviewEnd + "\nb", block + "\nb"},
		"no end":       {reviewStart + "\nmine", reviewStart + "\nmine\n\n" + block + "\n"},
	} {
		if got := withReview(c.body, func(int) string { return "new" }); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWithReviewFitsTheLimit(t *testing.T) {
	body := "before\n" + reviewStart + reviewEnd + "\nafter"
	filled := withReview(body, func(limit int) string { return strings.Repeat("x", limit) })
	if len(filled) != longestBody {
		t.Errorf("the body has %d bytes, want %d", len(filled), longestBody)
	}
}
