package histories

import (
	"fmt"
	"math/rand/v2"
)

// history is a project, and the model of all that has happened to it.
type history struct {
	project
	// random makes the choices of the step under way.
	random *rand.Rand
	steps  []step
	story  []string
	// failure is nil while all is well.
	failure *failure
	// serial tells apart what people write.
	serial int
	// seen counts the runs, calls and stops so far, by what a tally calls them.
	seen map[string]int

	plan         plan
	earlierPlans []plan
	tasksMade    int
	// tracked says that the plan and the config are committed, and so are part of the base.
	tracked bool
	// forced counts the times that --force has replaced the work of a definition.
	forced map[string]int

	// branch is checked out. otherBranch is nil until the first switch.
	branch, otherBranch *branch
	// latest is the result on phax's branch. It is nil if there is none that could be merged.
	latest *result
	// landedAs has the work id under which a task has landed, on whichever branch.
	landedAs map[task]string
	// answers has what a person said of each commit that took a task back, by its serial.
	answers map[int]string
	// asked has each work id that phax has asked about, with the base.
	asked map[string]bool
	// visited has the plan and the base of each result.
	visited []visit

	// unfinished says that the last run was left before its end.
	unfinished bool
	// passed has the nodes that have passed, by work id. maybePassed has those of runs that were killed.
	passed, maybePassed map[string]bool
	calls               ledger
	mends               []mend
	// trees has the result's tree for each situation that has had one.
	trees map[string]string
}

func newHistory(dir, programs string) *history {
	return &history{
		project:     project{dir: dir, programs: programs},
		seen:        map[string]int{},
		asked:       map[string]bool{},
		forced:      map[string]int{},
		branch:      &branch{name: "main", landed: map[task]landing{}, landedMends: map[string]bool{}},
		landedAs:    map[task]string{},
		answers:     map[int]string{},
		passed:      map[string]bool{},
		maybePassed: map[string]bool{},
		calls:       newLedger(),
		trees:       map[string]string{},
	}
}

// tell adds a line to the story that a failure prints.
func (h *history) tell(format string, args ...any) {
	h.story = append(h.story, fmt.Sprintf(format, args...))
}

func (h *history) nextSerial() int {
	h.serial++
	return h.serial
}

// failure ends a history. Two failures are of one kind if they break the same rule.
type failure struct{ rule, detail string }

// fail unwinds to play. A testing.T would not do, since shrinking plays many histories that are meant to fail.
func fail(rule, format string, args ...any) {
	panic(&failure{rule, fmt.Sprintf(format, args...)})
}

func must(err error) {
	if err != nil {
		fail("the test's own step failed", "%v", err)
	}
}
