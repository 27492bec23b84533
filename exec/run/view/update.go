package view

import (
	"time"

	"phax.dev/phax/exec/run/state"
)

// Update follows a run: it is called with every signal, once run has applied its transition. The zero Run
// can be updated. A signal costs what it changes, however large the run is, unless it gives the run another graph.
// Update then reports that the nodes were replaced, so that pointers to them and drawings of them are out of date.
func (v *Run) Update(run *state.Run, sig state.Signal, t state.Transition) (replaced bool) {
	if run.Spec == nil {
		return false
	}
	first := v.Spec == nil
	if t.Disposition != state.Handled && !first {
		if news, ok := sig.Event.(state.CallProgressed); ok && t.Disposition == state.Ignored {
			v.Node(sig.Node).Call.add(news)
		}
		return false
	}
	begins := first || startsOrResumes(sig.Event)
	replaced = begins || run.Spec != v.Spec || len(run.Nodes) != len(v.Nodes)
	v.copyHeader(run)
	if begins {
		v.resumed = run.Updated
	}
	if replaced {
		v.copyNodes(run)
	}
	for _, changed := range t.Nodes {
		v.Node(changed.ID).set(run, changed)
	}
	// Whatever a node reports ends its call, whose real cost then takes the estimate's place.
	if n := v.Node(sig.Node); n != nil {
		n.Call = Call{}
	}
	return replaced
}

func startsOrResumes(event state.Event) bool {
	switch event.(type) {
	case state.RunStarted, state.RunResumed:
		return true
	}
	return false
}

// add takes in news, whose unset fields are unchanged.
func (c *Call) add(news state.CallProgressed) {
	if news.Activity != "" {
		c.Activity = news.Activity
	}
	c.EstimateUSD = max(c.EstimateUSD, news.CostUSD)
}

// SinceResume is how long a run that Update follows has gone on since it was started or last resumed.
// Its time over all resumes is that of its Timeline.
func (v *Run) SinceResume(now time.Time) time.Duration {
	if !v.State.Live() {
		now = v.Updated
	}
	return now.Sub(v.resumed)
}
