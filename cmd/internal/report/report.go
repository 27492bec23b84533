package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
)

// Report is what phax report --json prints: the run's status with its timeline.
type Report struct {
	status.Run
	Timeline Timeline `json:"timeline"`

	run *state.Run
	tip git.ID
}

// Of describes a run, given its branch's tip and the signals that led to its state.
func Of(run *state.Run, tip git.ID, history []state.Signal) Report {
	return Report{status.At(run, tip), TimelineOf(history), run, tip}
}

func span(seconds float64) string { return show.Span(time.Duration(seconds * float64(time.Second))) }

// share is a part of the run's time and cost.
type share struct {
	name             string
	seconds, costUSD float64
}

// bySteps adds up all nodes' spans by what they were, the longest first.
func (r Report) bySteps() []share {
	shares := map[string]share{}
	for _, track := range r.Timeline.Tracks {
		for _, s := range track.Spans {
			sum := shares[s.What]
			shares[s.What] = share{s.What, sum.seconds + s.End - s.Start, sum.costUSD + s.CostUSD}
		}
	}
	return slices.SortedFunc(maps.Values(shares), func(a, b share) int {
		return cmp.Or(cmp.Compare(b.seconds, a.seconds), cmp.Compare(a.name, b.name))
	})
}

// dearest returns the nodes that cost most.
func (r Report) dearest(limit int) []state.Node {
	nodes := slices.DeleteFunc(slices.Clone(r.run.Nodes), func(n state.Node) bool { return n.Usage.CostUSD == 0 })
	slices.SortStableFunc(nodes, func(a, b state.Node) int { return cmp.Compare(b.Usage.CostUSD, a.Usage.CostUSD) })
	return nodes[:min(len(nodes), limit)]
}

// tracks returns the timeline's tracks by node.
func (r Report) tracks() map[string]Track {
	tracks := map[string]Track{}
	for _, track := range r.Timeline.Tracks {
		tracks[track.ID] = track
	}
	return tracks
}

// criticalPath writes the path with each node's time. Of a long one it leaves out the middle.
func (r Report) criticalPath() string {
	const ends = 5
	var steps []string
	tracks := r.tracks()
	for _, id := range r.Timeline.CriticalPath {
		steps = append(steps, Name(r.run.Node(id).Vertex)+" "+span(tracks[id].Seconds()))
	}
	if more := len(steps) - 2*ends; more > 1 {
		steps = slices.Replace(steps, ends, ends+more, show.Number(more)+" more")
	}
	return strings.Join(steps, " → ")
}

func (r Report) phases() string {
	phases := Tally{}
	for _, n := range r.Phases {
		phases[Group(n.State)]++
	}
	return phases.String()
}

func (r Report) tokens() string {
	t := r.Tokens
	return fmt.Sprintf("%s in, %s out, %s cache read, %s cache write", show.Number(t.Input), show.Number(t.Output), show.Number(t.CacheRead), show.Number(t.CacheWrite))
}

// Text is the report in a few lines, whatever the size of the plan.
func (r Report) Text() string {
	rows := [][]string{{"Phases", r.phases()}, {"Time", span(r.Timeline.Seconds)}, {"Critical path", r.criticalPath()}}
	if dearest := r.dearest(3); len(dearest) > 0 {
		var costs []string
		for _, n := range dearest {
			costs = append(costs, Name(n.Vertex)+" "+Money(n.Usage.CostUSD))
		}
		rows = append(rows, []string{"Highest costs", strings.Join(costs, ", ")}, []string{"Tokens", r.tokens()})
	}
	if r.Stop != nil {
		rows = append(rows, []string{"Stopped", r.Stop.Message})
	}
	steps := [][]string{{"STEP", "TIME IN ALL NODES", "COST"}}
	for _, s := range r.bySteps() {
		steps = append(steps, []string{s.name, span(s.seconds), Money(s.costUSD)})
	}
	return fmt.Sprintf("%s\n\n%s\n%s\nFor the timeline, diffs and logs: phax report %s --html\n", headline(r.run, r.tip), show.Table(rows), show.Table(steps), r.Name)
}
