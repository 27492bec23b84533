package visit

import (
	"fmt"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/review"
)

// Opening returns the first message for a person who takes up a code review: what its agent
// must be told to discuss the branch at tip. It is "" if the agent knows all that.
func Opening(code review.CodeReview, tip git.ID) string {
	var first string
	if code.ID == "" {
		first = "You reviewed the branch in this folder, and found the following. Wait for my questions.\n\n" +
			code.Findings + "\n\n"
	}
	if code.Commit != tip {
		const moved = "The branch has changed since your review. Review `git diff %s %s`."
		first += fmt.Sprintf(moved, code.Commit.Short(), tip.Short())
	}
	return first
}
