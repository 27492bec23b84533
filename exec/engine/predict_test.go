package engine_test

import (
	"slices"
	"strings"
	"testing"

	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/repo/git/gittest"
	"phax.dev/phax/exec/run/state"
)

func (p *project) predict() (forecasts []engine.Forecast) {
	p.withEngine(func(e *engine.Engine) {
		prediction, err := e.Predict(p.t.Context(), p.request)
		gittest.Check(p.t, err)
		forecasts = prediction.Forecasts
	})
	return forecasts
}

func TestPredictionAgreesWithTheRun(t *testing.T) {
	p := newProject(t, `echo "$prompt" | cksum >>"$PHAX_PHASE"; echo >>"$dir/n"; wc -l <"$dir/n" >>"$PHAX_PHASE"`,
		agentPhase("a"), agentPhase("b"), commandPhase("c", "cat a b >c", "a", "b"), agentPhase("d", "c"))
	p.plan().Phases[1].Inputs = []string{"docs"}
	for _, step := range []struct {
		name   string
		change func()
		// outcomes are those of a, b, c, d, the join and the result.
		outcomes string
		// reason is one of b's.
		reason string
	}{
		{"first run", func() {}, "ran ran ran ran ran ran", "it has no record"},
		{"no change", func() {}, "cached cached cached cached cached cached", ""},
		{
			"moved base", func() { p.Commit(gittest.Files{"later": "later\n"}) },
			"replayed replayed ran replayed replayed replayed", "its input tree changed",
		},
		{
			"new gate", func() { p.plan().Gates = gates("true") },
			"replayed replayed ran replayed replayed replayed", "gates changed",
		},
		{
			"new prompt", func() { p.plan().Phases[1].Prompt = "Do more." },
			"cached ran ran ran ran ran", "prompt changed",
		},
		{
			"old prompt", func() { p.plan().Phases[1].Prompt = agentPhase("b").Prompt },
			"cached cached cached cached cached cached", "",
		},
		{
			"changed inputs", func() { p.Commit(gittest.Files{"docs/page": "new\n"}) },
			"replayed ran ran ran ran ran", "inputs changed",
		},
		{"force", func() { p.request.Force = []string{"b"} }, "cached ran ran ran ran ran", "it is forced"},
		{"force is spent", func() { p.request.Force = nil }, "cached cached cached cached cached cached", ""},
		{"reset", func() { p.reset("b") }, "cached ran ran ran ran ran", "it is forced"},
	} {
		step.change()
		refs := p.Git("for-each-ref")
		forecasts := p.predict()
		if p.Git("for-each-ref") != refs {
			t.Errorf("%s: the prediction has changed refs", step.name)
		}
		run := p.run(state.ReviewOpen)
		var outcomes, wantedCalls []string
		for _, n := range run.Nodes {
			f := forecasts[slices.IndexFunc(forecasts, func(f engine.Forecast) bool { return f.ID == n.ID })]
			if f.Outcome != n.Result.Outcome {
				t.Errorf("%s: %s was predicted as %s, and is %s", step.name, n.ID, f.Outcome, n.Result.Outcome)
			}
			if reasons := strings.Join(f.Reasons, "; "); n.ID == "b" && reasons != step.reason {
				t.Errorf("%s: the reasons for b are %q, want %q", step.name, reasons, step.reason)
			}
			if n.Kind == state.AgentPhase && f.Outcome == state.Ran {
				wantedCalls = append(wantedCalls, n.ID+".work")
			}
			outcomes = append(outcomes, string(n.Result.Outcome))
		}
		if got := strings.Join(outcomes, " "); got != step.outcomes {
			t.Errorf("%s: the outcomes are %s, want %s", step.name, got, step.outcomes)
		}
		wantCalls(t, p.agent, wantedCalls...)
	}
}

func (p *project) reset(id string) (ids []string) {
	p.withEngine(func(e *engine.Engine) {
		var err error
		ids, err = e.Reset("plan", id)
		gittest.Check(p.t, err)
	})
	return ids
}

func TestUnfinishedWorkGoesOnUntilItIsReset(t *testing.T) {
	p := newProject(t, `test "$PHAX_STEP" = fix || echo work >>a`, agentPhase("a"))
	p.plan().Gates = gates("false")
	p.run(state.Failed)
	wantCalls(t, p.agent, "a.work", "a.fix")
	if got := p.predict()[0].Reasons; !slices.Equal(got, []string{"it goes on from its unfinished work"}) {
		t.Errorf("the reasons are %q", got)
	}
	p.resume(state.RunResumed{}, state.Failed)
	wantCalls(t, p.agent, "a.fix")

	if ids := p.reset(""); !slices.Equal(ids, []string{"a"}) {
		t.Errorf("%q were reset, want the failed phase", ids)
	}
	p.plan().Gates = nil
	p.run(state.ReviewOpen)
	wantCalls(t, p.agent, "a.work")
	p.wantResult(gittest.Files{"a": "work\n"})
}
