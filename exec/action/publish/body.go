package publish

import (
	"cmp"
	"strings"
)

// longestBody is GitHub's limit, in characters. Bytes, which are counted here, are never fewer.
const longestBody = 65536

// The review lies between two lines that Markdown does not show, and what people write around them stays.
const (
	reviewStart = "[//]: # (phax: the review starts here)"
	reviewEnd   = "[//]: # (phax: the review ends here)"
)

// reviewText returns a run's review in at most limit bytes.
type reviewText func(limit int) string

// withReview returns a pull request's body with its review replaced, or added at the end.
func withReview(body string, text reviewText) string {
	before, after := body, ""
	from, to := strings.Index(body, reviewStart), strings.LastIndex(body, reviewEnd)
	if from >= 0 && to > from {
		before, after = body[:from], body[to+len(reviewEnd):]
	}
	before = strings.TrimSpace(before)
	if before != "" {
		before += "\n\n"
	}
	before += reviewStart + "\n\n"
	after = "\n" + reviewEnd + cmp.Or(after, "\n")
	return before + text(longestBody-len(before)-len(after)) + after
}
