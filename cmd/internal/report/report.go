package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
	"phax.dev/phax/exec/run/view"
)

// Report is what phax report --json prints: the run's status with its timeline.
type Report struct {
	status.Run
	Timeline view.Timeline `json:"timeline"`

	view *view.Run
}

// Of describes a run, given the signals that led to its state.
func Of(v *view.Run, history []state.Signal) Report {
	return Report{status.Of(v), v.Timeline(history), v}
}

func span(seconds float64) string { return show.Span(time.Duration(seconds * float64(time.Second))) }

// criticalPath writes the path with each node's time. Of a long one it leaves out the middle.
func (r Report) criticalPath() string {
	const shownAtEachEnd = 5
	seconds := map[string]float64{}
	for _, track := range r.Timeline.Tracks {
		seconds[track.ID] = track.Seconds()
	}
	var steps []string
	for _, id := range r.Timeline.CriticalPath {
		steps = append(steps, r.view.Node(id).Name()+" "+span(seconds[id]))
	}
	if more := len(steps) - 2*shownAtEachEnd; more > 1 {
		steps = slices.Replace(steps, shownAtEachEnd, shownAtEachEnd+more, show.Number(more)+" more")
	}
	return strings.Join(steps, " → ")
}

func (r Report) phases() string { return Counts(r.view.Phases().Groups) }

func (r Report) tokens() string {
	t := r.Tokens
	return fmt.Sprintf("%s in, %s out, %s cache read, %s cache write",
		show.Number(t.Input), show.Number(t.Output), show.Number(t.CacheRead), show.Number(t.CacheWrite))
}

// Text is the report in a few lines, whatever the size of the plan.
func (r Report) Text() string {
	rows := [][]string{{"Phases", r.phases()}, {"Time", span(r.Timeline.Seconds)}, {"Critical path", r.criticalPath()}}
	if costliest := r.view.Costliest(3); len(costliest) > 0 {
		var costs []string
		for _, n := range costliest {
			costs = append(costs, n.Name()+" "+Money(n.PaidUSD()))
		}
		rows = append(rows, []string{"Highest costs", strings.Join(costs, ", ")}, []string{"Tokens", r.tokens()})
	}
	if r.Stop != nil {
		rows = append(rows, []string{"Stopped", r.Stop.Message})
	}
	steps := [][]string{{"STEP", "TIME IN ALL NODES", "COST"}}
	for _, share := range r.Timeline.Shares() {
		steps = append(steps, []string{share.What, span(share.Seconds), Money(share.PaidUSD)})
	}
	return fmt.Sprintf("%s\n\n%s\n%s\nFor the timeline, diffs and logs: phax report %s --html\n",
		headline(r.view), show.Table(rows), show.Table(steps), r.Name)
}
