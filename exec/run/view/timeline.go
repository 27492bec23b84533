package view

import (
	"cmp"
	"maps"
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
	// PaidUSD is what the agent calls in it cost.
	PaidUSD float64 `json:"costUSD,omitempty"`
}

// Seconds returns the span's length.
func (s Span) Seconds() float64 { return s.End - s.Start }

// end returns when the track's last span ended.
func (t Track) end() float64 {
	if len(t.Spans) == 0 {
		return 0
	}
	return t.Spans[len(t.Spans)-1].End
}

// Seconds returns the time in all its spans.
func (t Track) Seconds() (total float64) {
	for _, s := range t.Spans {
		total += s.Seconds()
	}
	return total
}

// Share is the time and cost of all the spans in which nodes did the same thing.
type Share struct {
	What    string
	Seconds float64
	PaidUSD float64
}

// Shares adds up the spans by what they were, the longest first.
func (t Timeline) Shares() []Share {
	shares := map[string]Share{}
	for _, track := range t.Tracks {
		for _, s := range track.Spans {
			sum := shares[s.What]
			shares[s.What] = Share{s.What, sum.Seconds + s.End - s.Start, sum.PaidUSD + s.PaidUSD}
		}
	}
	return slices.SortedFunc(maps.Values(shares), func(a, b Share) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.What, b.What))
	})
}

// Timeline replays the signals that led to the run's state. It has a track for each of
// the view's nodes and no other, even if history was read later and holds more.
func (v *Run) Timeline(history []state.Signal) Timeline {
	r := replay{run: state.New(), resumes: []float64{}, spans: map[string][]Span{}, open: map[string]bool{}}
	for _, sig := range history {
		r.step(sig)
	}
	line := Timeline{Seconds: r.now(), Resumes: r.resumes}
	ends := map[string]float64{}
	var begun []string
	for _, n := range v.Order() {
		current := r.extend(n.ID)
		track := Track{n.ID, append([]Span{}, r.spans[n.ID]...)}
		line.Tracks = append(line.Tracks, track)
		ends[n.ID] = track.end()
		// A wait that nothing has ended yet has held nothing up.
		if current != nil && current.What == string(Waiting) {
			ends[n.ID] = current.Start
		}
		if len(track.Spans) > 0 {
			begun = append(begun, n.ID)
		}
	}
	line.CriticalPath = v.criticalPath(begun, ends)
	return line
}

// criticalPath is given the nodes that have begun, in Order, and the time at which each node ended.
func (v *Run) criticalPath(begun []string, ends map[string]float64) []string {
	path := []string{}
	// Of nodes that end together, the one further on in the graph is the later.
	slices.Reverse(begun)
	for candidates := begun; len(candidates) > 0; {
		latest := slices.MaxFunc(candidates, func(a, b string) int { return cmp.Compare(ends[a], ends[b]) })
		path = append(path, latest)
		candidates = v.Node(latest).Needs
	}
	slices.Reverse(path)
	return path
}

// replay cuts the nodes' time into spans, one signal after another.
type replay struct {
	run     *state.Run
	elapsed time.Duration
	resumes []float64
	spans   map[string][]Span
	// open holds the nodes whose last span has not ended.
	open map[string]bool
}

func (r *replay) now() float64 { return float64(r.elapsed.Milliseconds()) / 1000 }

func (r *replay) step(sig state.Signal) {
	if _, resumed := sig.Event.(state.RunResumed); resumed {
		r.resumes = append(r.resumes, r.now())
	} else if r.run.State.Live() {
		r.elapsed += max(sig.Time.Sub(r.run.Updated), 0)
	}
	if call, ok := sig.Event.(state.CallFinished); ok && r.open[sig.Node] {
		r.extend(sig.Node).PaidUSD += call.Usage.CostUSD
	}
	t := state.Reduce(r.run, sig)
	r.run.Apply(t)
	for _, n := range t.Nodes {
		what := doing(&Node{Node: n})
		if current := r.extend(n.ID); current != nil && current.What == what {
			continue
		}
		r.open[n.ID] = what != ""
		if what != "" {
			r.spans[n.ID] = append(r.spans[n.ID], Span{What: what, Start: r.now(), End: r.now()})
		}
	}
}

// extend makes a node's open span last until now, and returns it. It returns nil if there is none.
func (r *replay) extend(id string) *Span {
	if !r.open[id] {
		return nil
	}
	current := &r.spans[id][len(r.spans[id])-1]
	current.End = r.now()
	return current
}

// doing names the span that a node is in, or "" if it is in none.
func doing(n *Node) string {
	switch n.Group() {
	case Running:
		return string(n.CurrentStep())
	case Queued, Waiting:
		return string(n.Group())
	}
	return ""
}
