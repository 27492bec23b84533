package engine

import (
	"context"
	"path"
	"slices"
	"strings"

	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/runner"
	"phax.dev/phax/exec/work"
)

// Forecast is what a node would do if the plan were run now.
type Forecast struct {
	ID      string        `json:"id"`
	Kind    state.Kind    `json:"kind"`
	Outcome state.Outcome `json:"outcome"`
	// Reasons say which inputs changed. A cached node has none.
	Reasons []string `json:"reasons"`
	// Definition and Checks are the node's cache keys. A need that has yet to run is missing from them.
	Definition record.Key `json:"definition"`
	Checks     record.Key `json:"checks"`
	// Provider and Model would do an agent phase that runs.
	Provider string `json:"provider,omitempty"`
	Model    string `json:"model,omitempty"`
}

// Prediction is what running a request would do.
type Prediction struct {
	Forecasts []Forecast

	maker      *jobMaker
	allowDirty bool
}

// Refusal returns what the preflight of the predicted run would refuse it for. It leaves out the
// checks of the result branch, since those lock the worktrees of a run that may be going.
func (e *Engine) Refusal(ctx context.Context, p *Prediction) error {
	if err := e.preflight(ctx, p.maker, p.Forecasts); err != nil {
		return err
	}
	return e.checkClean(p.maker.spec, p.allowDirty)
}

// Predict says what running a request would do, and changes nothing.
func (e *Engine) Predict(ctx context.Context, req Request) (*Prediction, error) {
	earlier := state.New()
	if e.Store.Has(req.Spec.Name) {
		var err error
		if earlier, err = e.Store.Read(req.Spec.Name); err != nil {
			return nil, err
		}
	}
	spec, graph, err := e.layOut(req, earlier)
	if err != nil {
		return nil, err
	}
	maker, err := e.newJobMaker(ctx, spec)
	if err != nil {
		return nil, err
	}
	forecasts, err := e.forecast(maker, graph)
	if err != nil {
		return nil, err
	}
	refs, err := e.Repo.Refs(ctx, record.Local+spec.Plan.Name+"/", record.Synced+spec.Plan.Name+"/")
	if err != nil {
		return nil, err
	}
	newest := map[string]string{}
	for _, ref := range slices.Backward(refs) {
		newest[path.Base(path.Dir(ref.Name))] = ref.Name
	}
	for i := range forecasts {
		f := &forecasts[i]
		if f.Outcome == state.Ran && len(f.Reasons) == 0 {
			if f.Reasons, err = e.redefined(f, newest[f.ID], earlier); err != nil {
				return nil, err
			}
		}
		if f.Outcome == state.Ran && f.Kind == state.AgentPhase {
			routes, err := e.routes(spec, maker.phase(f.ID), maker.phase(f.ID).Choice)
			if err != nil {
				return nil, err
			}
			f.Provider, f.Model = routes[0].Provider, routes[0].Model
			e.announce(routes[0], "")
		}
	}
	return &Prediction{Forecasts: forecasts, maker: maker, allowDirty: req.AllowDirty}, nil
}

// redefined says how a definition differs from that of the node's last record.
func (e *Engine) redefined(f *Forecast, newest string, earlier *state.Run) ([]string, error) {
	if n := earlier.Node(f.ID); newest != "" && n != nil && n.Result != nil {
		newest = n.Result.Record
	}
	last, err := record.Load(e.Repo, newest)
	if last == nil {
		return []string{"it has no record"}, err
	}
	return changed(f.Definition.Differences(last.Definition)), nil
}

func changed(names []string) []string {
	reasons := make([]string, len(names))
	for i, name := range names {
		reasons[i] = name + " changed"
	}
	return reasons
}

// forecast follows the records through the graph, each node after its needs. It
// gives no reason for a node whose definition has no record.
func (e *Engine) forecast(maker *jobMaker, graph []state.Vertex) ([]Forecast, error) {
	results := map[string]state.Result{}
	var forecasts []Forecast
	for _, i := range state.Order(graph) {
		v := graph[i]
		job := maker.job(v, func(id string) state.Result { return results[id] })
		f, result, err := forecastOf(e.Repo, job)
		if err != nil {
			return nil, err
		}
		forecasts, results[v.ID] = append(forecasts, f), result
	}
	return forecasts, nil
}

// forecastOf returns a job's forecast, and as much of its result as is known before it runs.
func forecastOf(repo *git.Repo, job *work.Job) (Forecast, state.Result, error) {
	f := Forecast{ID: job.Node.ID, Kind: job.Node.Kind, Outcome: state.Ran, Reasons: []string{}, Definition: job.Definition(), Checks: check.Key(job)}
	var result state.Result
	var running []string
	for _, need := range job.Needs {
		if need.WorkID == "" {
			running = append(running, need.ID)
		}
	}
	if len(running) > 0 {
		f.Reasons = []string{"it needs " + firstFive(running) + ", which will run"}
		return f, result, nil
	}
	known, err := runner.Lookup(repo, job)
	if f.Kind == state.CommandPhase {
		result.WorkID = f.Definition.Sum()
	}
	switch latest := known.Latest; {
	case err != nil:
	case known.Exact != nil:
		f.Outcome, result = state.Cached, known.Exact.Result(state.Cached)
	case known.Unfinished != nil && known.Unfinished.Outcome == state.Ran:
		f.Reasons = []string{"it goes on from its unfinished work"}
	case known.Usable:
		if f.Kind != state.CommandPhase {
			f.Outcome, result.WorkID = state.Replayed, latest.WorkID
		}
		f.Reasons = changed(f.Checks.Differences(latest.Checks))
		if open := unsettled(job.Parents); len(open) > 0 {
			f.Reasons = append(f.Reasons, "its input depends on "+firstFive(open)+", which is not cached")
		} else if latest.Input != job.Input() {
			f.Reasons = append(f.Reasons, "its input tree changed")
		}
		if !latest.Trusted {
			f.Reasons = append(f.Reasons, "its record came by sync, and has not passed the gates here")
		}
	case latest != nil:
		f.Reasons = []string{"it is forced"}
	}
	return f, result, err
}

// unsettled names the parents whose trees are not known before they have been through their gates.
func unsettled(parents []work.Parent) (ids []string) {
	for _, p := range parents {
		if p.Tree == "" {
			ids = append(ids, p.ID)
		}
	}
	return ids
}

func firstFive(ids []string) string { return strings.Join(ids[:min(len(ids), 5)], ", ") }
