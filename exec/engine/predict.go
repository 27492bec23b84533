package engine

import (
	"context"
	"path"
	"slices"
	"strings"

	"phax.dev/phax/exec/check"
	"phax.dev/phax/exec/preflight"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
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

// callsAgent reports whether the node is sure to.
func (f *Forecast) callsAgent() bool { return f.Kind == state.AgentPhase && f.Outcome == state.Ran }

// Prediction is what running a request would do.
type Prediction struct {
	// Forecasts has each node after its needs.
	Forecasts []Forecast

	maker      *jobMaker
	allowDirty bool
}

// Predict says what running a request would do, and changes nothing.
func (e *Engine) Predict(ctx context.Context, req Request) (*Prediction, error) {
	earlier, err := e.earlierRun(req.Spec.Name)
	if err != nil {
		return nil, err
	}
	spec, err := e.specFor(req.inheritRegate(earlier))
	if err != nil {
		return nil, err
	}
	p, err := e.predict(ctx, spec, graphFor(req, earlier), req.AllowDirty)
	if err != nil {
		return nil, err
	}
	if err := e.explainRedefinitions(ctx, p, earlier); err != nil {
		return nil, err
	}
	if err := e.warnOfReplacedWork(p, earlier, spec.Command); err != nil {
		return nil, err
	}
	return p, e.nameRoutes(p)
}

// earlierRun reads the run that a new one of the given name follows, without taking its lock.
func (e *Engine) earlierRun(name string) (*state.Run, error) {
	if e.Store.Has(name) {
		return e.Store.Read(name)
	}
	return e.leftByArchive(name), nil
}

// predict follows the records through the graph. It gives no reason for a node
// whose definition has no record, and names no route, since a run needs neither.
func (e *Engine) predict(ctx context.Context, spec *state.Spec, graph []state.Vertex, dirty bool) (*Prediction, error) {
	maker, err := newJobMaker(ctx, e.Runner.Machine, spec)
	if err != nil {
		return nil, err
	}
	p := &Prediction{maker: maker, allowDirty: dirty}
	results := map[string]state.Result{}
	for _, i := range state.Order(graph) {
		job := maker.job(graph[i], func(id string) state.Result { return results[id] })
		forecast, result, err := maker.forecast(ctx, job)
		if err != nil {
			return nil, err
		}
		p.Forecasts = append(p.Forecasts, forecast)
		results[forecast.ID] = result
	}
	return p, nil
}

// forecast returns a job's forecast, and as much of its result as is known before it runs.
func (m *jobMaker) forecast(ctx context.Context, job *work.Job) (Forecast, state.Result, error) {
	f := Forecast{
		ID:         job.Node.ID,
		Kind:       job.Node.Kind,
		Outcome:    state.Ran,
		Reasons:    []string{},
		Definition: job.Definition(),
		Checks:     check.Key(job),
	}
	if running := needsThatWillRun(job); len(running) > 0 {
		f.Reasons = []string{"it needs " + firstFive(running) + ", which will run"}
		return f, state.Result{}, nil
	}
	earlier, err := m.lookUp(ctx, job)
	if err != nil {
		return f, state.Result{}, err
	}
	f.Outcome = earlier.Outcome()
	_, question := m.landingOf(job.Node)
	switch {
	case question != "":
		f.Outcome = state.Replayed
		f.Reasons = []string{"history cannot tell whether its work has landed, so it will ask"}
	case job.Landing.Landed && f.Outcome != state.Cached:
		f.Outcome = state.Replayed
		f.Reasons = []string{"its work has landed in the base, so it adds nothing"}
	case f.Outcome == state.Cached:
		return f, earlier.Exact.Result(state.Cached), nil
	case earlier.Course() == work.GoOn && f.Outcome == state.Ran:
		f.Reasons = []string{"it goes on from its unfinished work"}
	case earlier.Usable:
		f.Reasons = whyNotReused(job, earlier)
	case earlier.Latest != nil:
		f.Reasons = []string{"it is forced"}
	}
	var result state.Result
	switch {
	case earlier.Repeats:
		result.WorkID = f.Definition.Sum()
	case f.Outcome == state.Replayed:
		result.WorkID = earlier.Latest.WorkID
	}
	return f, result, nil
}

func needsThatWillRun(job *work.Job) (ids []string) {
	for _, need := range job.Needs {
		if need.WorkID == "" {
			ids = append(ids, need.ID)
		}
	}
	return ids
}

// whyNotReused says how a job differs from the last record of its definition.
func whyNotReused(job *work.Job, earlier work.Earlier) []string {
	latest := earlier.Latest
	reasons := changed(earlier.Checks.Differences(latest.Checks))
	// Another gate brings another program, which is no news.
	sameChecks := len(reasons) == 0
	if uncached := uncachedParents(job); len(uncached) > 0 {
		reasons = append(reasons, "its input depends on "+firstFive(uncached)+", which is not cached")
	} else if latest.Input != job.Input() {
		reasons = append(reasons, "its input tree changed")
	}
	switch {
	case !latest.Trusted:
		reasons = append(reasons, "its record came by sync, and has not passed the gates here")
	case job.Regate:
		reasons = append(reasons, "it is to be gated again")
	case sameChecks && latest.Surroundings != "" && latest.Surroundings != job.Surroundings:
		reasons = append(reasons, "a copied file or a gate's program changed")
	}
	return reasons
}

// uncachedParents names the parents whose trees are not known before they have been through their gates.
func uncachedParents(job *work.Job) (ids []string) {
	for _, p := range job.Parents {
		if p.Tree == "" {
			ids = append(ids, p.ID)
		}
	}
	return ids
}

// explainRedefinitions says of each node whose definition has no record how it differs from the node's last.
func (e *Engine) explainRedefinitions(ctx context.Context, p *Prediction, earlier *state.Run) error {
	plan := p.maker.spec.Plan.Name
	refs, err := e.Repo.Refs(ctx, record.Local+plan+"/", record.Synced+plan+"/")
	if err != nil {
		return err
	}
	newest := map[string]string{}
	for _, ref := range slices.Backward(refs) {
		node := path.Base(path.Dir(ref.Name))
		newest[node] = ref.Name
	}
	for i := range p.Forecasts {
		f := &p.Forecasts[i]
		if f.Outcome != state.Ran || len(f.Reasons) > 0 {
			continue
		}
		// The record that this run last used says more than another run's newer one.
		name := newest[f.ID]
		if n := earlier.Node(f.ID); name != "" && n != nil && n.Result != nil {
			name = n.Result.Record
		}
		last, err := record.Load(e.Repo, name)
		switch {
		case err != nil:
			return err
		case last == nil:
			f.Reasons = []string{"it has no record"}
		default:
			f.Reasons = changed(f.Definition.Differences(last.Definition))
		}
	}
	return nil
}

// nameRoutes says who would do each agent phase that runs.
func (e *Engine) nameRoutes(p *Prediction) error {
	for i := range p.Forecasts {
		f := &p.Forecasts[i]
		if !f.callsAgent() {
			continue
		}
		phase := p.maker.phase(f.ID)
		routes, err := e.routes(p.maker.spec, phase, phase.Choice)
		if err != nil {
			return err
		}
		f.Provider = routes[0].Provider
		f.Model = routes[0].Model
		preflight.Announce(e.Notify, routes[0], "")
	}
	return nil
}

func changed(names []string) []string {
	reasons := make([]string, len(names))
	for i, name := range names {
		reasons[i] = name + " changed"
	}
	return reasons
}

func firstFive(ids []string) string { return strings.Join(ids[:min(len(ids), 5)], ", ") }
