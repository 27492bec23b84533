package report

import (
	"cmp"
	"slices"
	"time"

	"phax.dev/phax/exec/run/state"
)

// Timeline says where a run's time went. Its clock counts seconds from the start,
// and stands still while the run is stopped.
type Timeline struct {
	Seconds float64 `json:"seconds"`
	// Resumes are the times at which the run was taken up again.
	Resumes []float64 `json:"resumes"`
	// CriticalPath leads, through the need that finished last, to the node that finished last.
	CriticalPath []string `json:"criticalPath"`
	// Tracks are in the graph's order.
	Tracks []Track `json:"tracks"`
}

// Track is the time of one node.
type Track struct {
	ID    string `json:"id"`
	Spans []Span `json:"spans"`
}

// Span is a stretch in which a node did one thing: a step, "queued" or "waiting".
type Span struct {
	What  string  `json:"what"`
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	// CostUSD is that of the agent calls in it.
	CostUSD float64 `json:"costUSD,omitempty"`
}

// End returns when the track's last span ended.
func (t Track) End() float64 {
	if len(t.Spans) == 0 {
		return 0
	}
	return t.Spans[len(t.Spans)-1].End
}

// Seconds returns the time in all its spans.
func (t Track) Seconds() (total float64) {
	for _, s := range t.Spans {
		total += s.End - s.Start
	}
	return total
}

// doing names the span that a node is in, or "" if it is in none.
func doing(n state.Node) string {
	switch group := Group(n.State); group {
	case "running":
		return string(cmp.Or(n.Step, state.Checkout))
	case "queued", "waiting":
		return group
	}
	return ""
}

// TimelineOf replays a run's history.
func TimelineOf(history []state.Signal) Timeline {
	run, line := state.New(), Timeline{Resumes: []float64{}, CriticalPath: []string{}}
	spans, open := map[string][]Span{}, map[string]bool{}
	last := func(id string) *Span { return &spans[id][len(spans[id])-1] }
	var elapsed time.Duration
	for _, sig := range history {
		if _, resumed := sig.Event.(state.RunResumed); resumed {
			line.Resumes = append(line.Resumes, line.Seconds)
		} else if run.State.Live() {
			elapsed += max(sig.Time.Sub(run.Updated), 0)
			line.Seconds = float64(elapsed.Milliseconds()) / 1000
		}
		if call, ok := sig.Event.(state.CallFinished); ok && open[sig.Node] {
			last(sig.Node).CostUSD += call.Usage.CostUSD
		}
		t := state.Reduce(run, sig)
		run.Apply(t)
		for _, n := range t.Nodes {
			what := doing(n)
			if open[n.ID] {
				if last(n.ID).End = line.Seconds; last(n.ID).What == what {
					continue
				}
			}
			if open[n.ID] = what != ""; open[n.ID] {
				spans[n.ID] = append(spans[n.ID], Span{What: what, Start: line.Seconds, End: line.Seconds})
			}
		}
	}
	ends := map[string]float64{}
	var begun []string
	for _, i := range Order(run.Nodes) {
		n := run.Nodes[i]
		if open[n.ID] {
			last(n.ID).End = line.Seconds
		}
		track := Track{n.ID, append([]Span{}, spans[n.ID]...)}
		// A wait that nothing has ended yet has held nothing up.
		if ends[n.ID] = track.End(); doing(n) == "waiting" {
			ends[n.ID] = last(n.ID).Start
		}
		if line.Tracks = append(line.Tracks, track); len(track.Spans) > 0 {
			begun = append(begun, n.ID)
		}
	}
	// Of nodes that end together, the one further on in the graph is the later.
	slices.Reverse(begun)
	for candidates := begun; len(candidates) > 0; {
		latest := slices.MaxFunc(candidates, func(a, b string) int { return cmp.Compare(ends[a], ends[b]) })
		line.CriticalPath, candidates = append(line.CriticalPath, latest), run.Node(latest).Needs
	}
	slices.Reverse(line.CriticalPath)
	return line
}
