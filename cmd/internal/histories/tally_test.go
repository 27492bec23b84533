package histories

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
)

// These name things that histories count, besides their steps and their ways of landing.
const (
	seenHistory        = "history"
	seenRun            = "run of phax"
	seenRepeat         = "plan and base met again"
	seenRevertedRevert = "revert of a revert"
)

func seenExit(code int) string {
	if code == exitKilled {
		return "killed run"
	}
	return fmt.Sprint("exit ", code)
}

func seenCall(step string) string   { return step + " call" }
func seenStep(action string) string { return "step " + action }

// tally adds up what histories have done.
type tally struct {
	mu   sync.Mutex
	seen map[string]int
}

func (total *tally) add(h *history) {
	total.mu.Lock()
	defer total.mu.Unlock()
	total.seen[seenHistory]++
	for what, count := range h.seen {
		total.seen[what] += count
	}
	for _, s := range h.steps {
		total.seen[seenStep(s.action)]++
	}
}

// enoughForAll is a number of histories in which everything should happen.
const enoughForAll = 100

// report logs the counts. It fails if a change to the model has left many histories without some kind of event.
func (total *tally) report(t *testing.T) {
	var counts []string
	for _, what := range slices.Sorted(maps.Keys(total.seen)) {
		counts = append(counts, fmt.Sprintf("%6d %s", total.seen[what], what))
	}
	t.Logf("%d histories, with %d runs of phax:\n%s",
		total.seen[seenHistory], total.seen[seenRun], strings.Join(counts, "\n"))
	if total.seen[seenHistory] < enoughForAll {
		return
	}
	due := []string{
		seenRepeat, seenRevertedRevert, seenCall("merge"), seenCall("fix"),
		seenExit(exitKilled), seenExit(exitRed), seenExit(exitQuestion),
	}
	for _, a := range slices.Concat(changes, starts) {
		due = append(due, seenStep(a.name))
	}
	for _, way := range landingWays {
		due = append(due, way.name)
	}
	for _, what := range due {
		if total.seen[what] == 0 {
			t.Errorf("no history had this: %s", what)
		}
	}
}
