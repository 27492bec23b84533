package view

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// rig is a run with a view that follows it. Each signal comes a second after the last.
type rig struct {
	run      *state.Run
	followed *Run
	history  []state.Signal
}

// specOf returns a spec whose phases are written as "id need need".
func specOf(phases ...string) *state.Spec {
	spec := &state.Spec{Name: "demo"}
	for _, phase := range phases {
		words := strings.Fields(phase)
		spec.Plan.Phases = append(spec.Plan.Phases, dag.Phase{ID: words[0], Title: "Do " + words[0], Needs: words[1:]})
	}
	return spec
}

func start(spec *state.Spec, graph []state.Vertex) *rig {
	r := &rig{run: state.New(), followed: &Run{}}
	r.send("", state.RunStarted{Spec: spec, Graph: graph})
	return r
}

func newRig(phases ...string) *rig {
	spec := specOf(phases...)
	return start(spec, state.Graph(&spec.Plan, ""))
}

// send reports whether the last event replaced the followed view's nodes.
func (r *rig) send(node string, events ...state.Event) (replaced bool) {
	for _, event := range events {
		sig := state.Signal{Time: time.Unix(int64(len(r.history)), 0), Node: node, Event: event}
		if n := r.run.Node(node); n != nil {
			sig.Try = n.Try
		}
		t := state.Reduce(r.run, sig)
		r.run.Apply(t)
		r.history = append(r.history, sig)
		replaced = r.followed.Update(r.run, sig, t)
	}
	return replaced
}

func (r *rig) finish(node string, outcome state.Outcome) {
	r.send(node, state.NodeStarted{}, state.NodeSucceeded{Result: state.Result{Outcome: outcome}})
}

func (r *rig) fail(node string, kind fault.Kind) {
	r.send(node, state.NodeStarted{}, state.NodeFailed{Error: fault.New(kind, "no")})
}

func paid(usd float64) state.CallFinished {
	return state.CallFinished{Usage: providers.Usage{CostUSD: usd}}
}

func ids(nodes []*Node) (all []string) {
	for _, n := range nodes {
		all = append(all, n.ID)
	}
	return all
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s:\n%s", what, diff)
	}
}

func TestTheMeaningsOfCost(t *testing.T) {
	r := newRig("reused", "cheap", "costly")
	v := r.followed
	r.finish("reused", state.Cached)
	r.send("cheap", state.NodeStarted{}, state.CallStarted{}, paid(1))
	r.send("costly", state.NodeStarted{}, state.CallStarted{}, paid(2), state.CallStarted{})
	r.send("costly", state.CallProgressed{CostUSD: 0.5}, state.CallProgressed{Activity: "reading"})

	costly, reused := v.Node("costly"), v.Node("reused")
	expect(t, "the call", costly.Call, Call{"reading", 0.5})
	expect(t, "a node's paid and so far", []float64{costly.PaidUSD(), costly.SoFarUSD()}, []float64{2, 2.5})
	expect(t, "the run's paid and so far", []float64{v.PaidUSD(), v.SoFarUSD()}, []float64{3, 3.5})
	expect(t, "unfinished work", costly.WorkUSD(nil), 2)
	earlier := &providers.Usage{CostUSD: 7}
	expect(t, "reused work's paid and work", []float64{reused.PaidUSD(), reused.WorkUSD(earlier)}, []float64{0, 7})
	expect(t, "the costliest", ids(v.Costliest(5)), []string{"costly", "cheap"})
	expect(t, "the costliest one", ids(v.Costliest(1)), []string{"costly"})

	r.send("costly", paid(0.25))
	expect(t, "the run's paid and so far after the call", []float64{v.PaidUSD(), v.SoFarUSD()}, []float64{3.25, 3.25})
}

func TestAResumeDropsTheEstimatesOfLostCalls(t *testing.T) {
	r := newRig("a")
	r.send("a", state.NodeStarted{}, state.CallStarted{}, state.CallProgressed{CostUSD: 1})
	r.send("", state.RunResumed{})
	expect(t, "the cost so far", r.followed.SoFarUSD(), 0)
	expect(t, "the time since", r.followed.SinceResume(r.run.Updated.Add(time.Minute)), time.Minute)

	r.fail("a", fault.Gates)
	expect(t, "the time of a stopped run", r.followed.SinceResume(r.run.Updated.Add(time.Hour)), 2*time.Second)
}

func TestOnlyPhasesAreCounted(t *testing.T) {
	r := newRig("a", "b", "c a b", "asks", "limited")
	r.finish("a", state.Ran)
	r.finish("b", state.Cached)
	r.fail("a+b", fault.Gates)
	r.send("asks", state.NodeStarted{}, state.QuestionAsked{Text: "Which?"})
	r.send("limited", state.NodeStarted{}, state.LimitHit{})
	expect(t, "the phases", Of(r.run).Phases(), Phases{
		Total:    5,
		Groups:   Tally{Done: 2, Blocked: 1, Waiting: 2},
		Outcomes: map[state.Outcome]int{state.Ran: 1, state.Cached: 1},
	})
}

func TestStoppedByIsTheNodeThatTheStopNames(t *testing.T) {
	for want, failures := range map[string]map[string]fault.Kind{
		"a": {},
		"b": {"b": fault.Limit, "c": fault.Limit},
		"c": {"b": fault.Limit, "c": fault.Gates},
	} {
		r := newRig("a", "b", "c")
		for _, id := range []string{"a", "b", "c"} {
			if kind, fails := failures[id]; fails {
				r.fail(id, kind)
			} else {
				r.send(id, state.NodeStarted{}, state.QuestionAsked{Text: "Which?"})
			}
		}
		v := Of(r.run)
		expect(t, "the node", v.StoppedBy().ID, want)
		expect(t, "its cause", v.StoppedBy().Cause().Message, v.Stop.Message)
	}
}

func TestVerification(t *testing.T) {
	gates := []dag.Gate{{}}
	for _, tc := range []struct {
		name               string
		project, own       []dag.Gate
		unfinished, pushed bool
		want               Verification
	}{
		{name: "gates", project: gates, want: Verified},
		{name: "no result", project: gates, unfinished: true, want: NoResultYet},
		{name: "a moved branch", project: gates, pushed: true, want: NotVerified},
		{name: "a phase's gates", own: gates, want: OnlyPhaseGates},
		{name: "no gates", want: NotVerified},
	} {
		r := newRig("a")
		r.run.Spec.Plan.Gates = tc.project
		r.run.Spec.Plan.Phases[0].Gates = tc.own
		r.finish("a", state.Ran)
		if !tc.unfinished {
			r.finish(state.ResultID, state.Ran)
			r.send("", state.BranchMoved{Commit: "result"})
		}
		v := Of(r.run)
		if tc.pushed {
			v.Tip = "other"
		}
		expect(t, tc.name, v.Verification(), tc.want)
	}
}

func TestOrderKeepsChainsTogether(t *testing.T) {
	v := Of(newRig("end a2 b", "a", "b", "a2 a").run)
	expect(t, "the order", ids(v.Order()), []string{"a", "a2", "b", "b+a2", "end", state.ResultID})
}

// grown returns a run as it would be with more nodes appended, after the same events.
func grown(r *rig, more ...state.Vertex) *rig {
	began := r.history[0].Event.(state.RunStarted)
	larger := start(began.Spec, append(began.Graph, more...))
	for _, sig := range r.history[1:] {
		larger.send(sig.Node, sig.Event)
	}
	return larger
}

func TestUpdateFollowsAGraphThatGrows(t *testing.T) {
	spec := specOf("late a", "a", "b")
	r := start(spec, []state.Vertex{{ID: "b", Kind: state.AgentPhase}, {ID: "a", Kind: state.AgentPhase}})
	r.send("a", state.NodeStarted{}, state.CallStarted{}, state.CallProgressed{CostUSD: 1})
	before := Of(r.run)

	larger := grown(r,
		state.Vertex{ID: "late", Kind: state.AgentPhase, Needs: []string{"a"}},
		state.Vertex{ID: "unplanned", Kind: state.CommandPhase})
	larger.followed = r.followed
	v := larger.followed
	expect(t, "replaced on growth", larger.send("unplanned", state.NodeStarted{}), true)
	expect(t, "replaced after that", larger.send("b", state.NodeStarted{}), false)

	expect(t, "the phases", v.Phases().Groups, Tally{Running: 3, Pending: 1})
	expect(t, "the estimate of the call under way", v.SoFarUSD(), 1)
	for id, title := range map[string]string{"a": "Do a", "b": "Do b", "late": "Do late", "unplanned": ""} {
		expect(t, "the title of "+id, v.Node(id).Planned().Title, title)
	}
	// A report reads the history after the state, so the graph may have grown between the two.
	expect(t, "the earlier view's critical path", before.Timeline(larger.history).CriticalPath, []string{"a"})
}
