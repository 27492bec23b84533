package live

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"phax.dev/phax/cmd/internal/report"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/run/status"
	"phax.dev/phax/exec/run/view"
	"phax.dev/phax/providers"
)

// account is what a run's signals say of it. The test keeps it apart from any view.
type account struct {
	history []state.Signal
	// paid and estimated are in dollars, by node.
	paid, estimated map[string]float64
}

func sum(costs map[string]float64) (total float64) {
	for _, usd := range costs {
		total += usd
	}
	return total
}

func (a *account) note(sig state.Signal) {
	switch e := sig.Event.(type) {
	case state.CallProgressed:
		a.estimated[sig.Node] = max(a.estimated[sig.Node], e.CostUSD)
		return
	case state.CallFinished:
		a.paid[sig.Node] += e.Usage.CostUSD
	case state.RunResumed:
		clear(a.estimated)
	}
	delete(a.estimated, sig.Node)
	a.history = append(a.history, sig)
}

func randomPhases(random *rand.Rand) []string {
	phases := make([]string, 1+random.IntN(6))
	for i := range phases {
		phases[i] = fmt.Sprint("p", i)
		for j := range i {
			if random.IntN(3) == 0 {
				phases[i] += fmt.Sprint(" p", j)
			}
		}
	}
	random.Shuffle(len(phases), func(i, j int) { phases[i], phases[j] = phases[j], phases[i] })
	return phases
}

// nextEvents lists what could happen to a node. An event that is listed twice is the likelier.
func nextEvents(random *rand.Rand, n *state.Node) []state.Event {
	// Quarters add up exactly, in any order.
	usd := float64(random.IntN(8)) / 4
	outcome := []state.Outcome{state.Ran, state.Replayed, state.Cached}[random.IntN(3)]
	succeeded := state.NodeSucceeded{Result: state.Result{Outcome: outcome}}
	failure := fault.New([]fault.Kind{fault.Gates, fault.Limit}[random.IntN(2)], "it broke")
	called := state.CallStarted{Step: state.Work}
	switch {
	case n.Calling:
		finished := state.CallFinished{Usage: providers.Usage{CostUSD: usd}}
		return []state.Event{state.CallProgressed{CostUSD: usd}, finished}
	case n.State == state.RunningNode:
		return []state.Event{
			called, called, succeeded, succeeded, succeeded,
			state.NodeFailed{Error: failure}, state.QuestionAsked{Text: "Which?"}, state.LimitHit{},
		}
	case n.State == state.Queued:
		return []state.Event{state.NodeStarted{}}
	case n.State == state.AwaitingLimit:
		return []state.Event{state.LimitLifted{}}
	case n.State == state.AwaitingAnswer:
		return []state.Event{state.Answered{Text: "This."}}
	}
	return nil
}

// nextSignal draws one that the run accepts. A resume of a live run stands for a crash.
func nextSignal(random *rand.Rand, run *state.Run) state.Signal {
	var possible []state.Signal
	for i := range run.Nodes {
		n := &run.Nodes[i]
		for _, event := range nextEvents(random, n) {
			possible = append(possible, state.Signal{Node: n.ID, Try: n.Try, Event: event})
		}
	}
	switch {
	case run.State == state.MovingBranch:
		return state.Signal{Event: state.BranchMoved{Commit: "result"}}
	case len(possible) == 0 || random.IntN(30) == 0:
		return state.Signal{Event: state.RunResumed{}}
	}
	return possible[random.IntN(len(possible))]
}

func TestRenderingsAgree(t *testing.T) {
	reached := map[state.RunState]bool{}
	for seed := range uint64(25) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			r := newRig(t, randomPhases(random)...)
			r.height = 40
			started := state.RunStarted{Spec: r.run.Spec, Graph: state.Graph(&r.run.Spec.Plan, "")}
			a := &account{paid: map[string]float64{}, estimated: map[string]float64{}}
			a.note(state.Signal{Time: r.run.Started, Event: started})
			for step := 0; step < 60 && r.run.State != state.ReviewOpen && !t.Failed(); step++ {
				sig := nextSignal(random, r.run)
				sig.Time = r.run.Updated.Add(time.Second)
				r.dispatch(sig)
				a.note(sig)
				reached[r.run.State] = true
				a.checkTotals(t, r)
				a.checkNodes(t, r)
			}
		})
	}
	for _, s := range []state.RunState{state.Waiting, state.Limited, state.Failed, state.ReviewOpen} {
		if !reached[s] {
			t.Errorf("no seed leads to the state %s", s)
		}
	}
}

func (a *account) checkTotals(t *testing.T, r rig) {
	v := view.Of(r.run)
	whole := report.Of(v, a.history)
	paid := sum(a.paid)

	inSteps := 0.0
	for _, share := range whole.Timeline.Shares() {
		inSteps += share.PaidUSD
	}
	if whole.CostUSD != paid || inSteps != paid {
		t.Errorf("the calls cost %v; the JSON says %v and the timeline %v", paid, whole.CostUSD, inSteps)
	}

	done := 0
	for _, phase := range whole.Phases {
		if phase.State == state.Done {
			done++
		}
	}
	r.expect(t,
		fmt.Sprintf("%d/%d done", done, len(r.run.Spec.Plan.Phases)),
		report.Money(paid+sum(a.estimated))+" of $5.00")

	headline := fmt.Sprintf("demo: %s, %s of $5.00", r.run.State, report.Money(paid))
	for _, text := range []string{report.Recap(v, false), whole.Text()} {
		if !strings.Contains(text, headline) {
			t.Errorf("%q is not in:\n%s", headline, text)
		}
	}
	if done > 0 && !regexp.MustCompile(`(?m)^Phases .*\b`+strconv.Itoa(done)+` done`).MatchString(whole.Text()) {
		t.Errorf("%d phases are done, and the report says:\n%s", done, whole.Text())
	}
}

func (a *account) checkNodes(t *testing.T, r rig) {
	v := view.Of(r.run)
	asJSON := status.Of(v)
	recap := report.Recap(v, true)
	// phax status prints the stop after the recap.
	if v.Stop != nil {
		recap += v.Stop.Message
	}
	screen := r.screen(t)
	for _, n := range slices.Concat(asJSON.Phases, asJSON.Joins) {
		word := string(n.State)
		switch n.State {
		case state.Done:
			word = string(n.Outcome)
		case state.AwaitingAnswer, state.AwaitingLimit:
			word = "waiting"
		}
		row := fieldsOfLine(recap, n.ID)
		if n.CostUSD != a.paid[n.ID] || row[1] != word || row[len(row)-1] != report.Money(n.CostUSD) {
			t.Errorf("%s is %s and cost %v; the JSON says %v and the recap %q",
				n.ID, word, a.paid[n.ID], n.CostUSD, row)
		}

		line := fieldsOfLine(screen, n.ID)
		if soFar := a.paid[n.ID] + a.estimated[n.ID]; soFar > 0 && line[len(line)-1] != report.Money(soFar) {
			t.Errorf("%s has cost %v so far, and the live view says %q", n.ID, soFar, line)
		}
		if n.State != state.RunningNode && n.State != state.AwaitingAnswer && line[1] != word {
			t.Errorf("%s is %s, and the live view says %q", n.ID, word, line)
		}

		if cause := v.Node(n.ID).Cause(); cause != nil && strings.Count(recap, cause.Message) != 1 {
			t.Errorf("%q should be said once in:\n%s", cause.Message, recap)
		}
	}
}

// fieldsOfLine returns the words of a node's own line, from its id on. Only a drawing comes before the id.
func fieldsOfLine(text, id string) []string {
	line := regexp.MustCompile(`(?m)^[^\w\n@+]*(` + regexp.QuoteMeta(id) + ` .*)$`).FindStringSubmatch(text)
	return strings.Fields(line[1])
}
