package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/stored"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/run/state"
)

// Prepare does a request's preflight, and returns the run ready to Drive. Until
// then nothing is stored, but for work that it restores. The caller must Close the run.
func (e *Engine) Prepare(ctx context.Context, req Request) (d *Driver, err error) {
	d = &Driver{engine: e}
	defer d.closeOn(&err)
	var earlier *state.Run
	if e.Store.Has(req.Spec.Name) {
		if err := d.open(req.Spec.Name); err != nil {
			return d, err
		}
		earlier = d.journal.Run
	} else {
		e.warmUp(ctx, req.Spec.Config)
		earlier = e.leftByArchive(req.Spec.Name)
	}
	spec, err := e.specFor(req.inheritRegate(earlier))
	if err != nil {
		return d, err
	}
	graph := graphFor(req, earlier)
	d.first = startOf(spec, graph, req, earlier)
	if !req.Restore.IsZero() {
		if err := e.restore(ctx, spec, graph, req.Restore); err != nil {
			return d, err
		}
	}

	// Until the run is stored, the way on from a refusal has to force the same phases.
	spec.Command += req.forceFlags()
	var branchErr error
	var branch conc.WaitGroup
	branch.Go(func() { branchErr = d.checkBranch(ctx, spec, spec.Command) })
	err = d.preflight(ctx, spec, graph, req.AllowDirty)
	if err == nil && req.Restore.IsZero() {
		err = e.warnOfReplacedWork(d.prediction, earlier, req.Spec.Command)
	}
	branch.Wait()
	spec.Command = req.Spec.Command
	if err := cmp.Or(err, branchErr); err != nil {
		return d, err
	}
	if d.journal == nil {
		d.journal, err = e.Store.Lock(spec.Name)
	}
	return d, err
}

// warmUp starts what a first run is sure to need, beside its other checks:
// the routing, the formats that it will write, and the sandbox's trial.
func (e *Engine) warmUp(ctx context.Context, config dag.Config) {
	go func() {
		_, _ = e.routing()
		stored.JournalEntry.Prepare()
		stored.Record.Prepare()
	}()
	e.background.Go(func() {
		policy := e.Runner.Policy(config)
		_, _ = sandbox.Check(ctx, policy)
		sandbox.Prestart(policy)
	})
}

// startOf returns a run's first event, with what carries over from the earlier run of its name.
func startOf(spec *state.Spec, graph []state.Vertex, req Request, earlier *state.Run) state.RunStarted {
	started := state.RunStarted{Spec: spec, Graph: graph, Usage: req.Extraction, PullRequest: earlier.PullRequest}
	if spec.Only == "" {
		return started
	}
	started.Worktree = earlier.Worktree
	started.Aside = slices.DeleteFunc(earlier.Decided(), func(decided state.Vertex) bool {
		return slices.ContainsFunc(graph, func(v state.Vertex) bool { return v.ID == decided.ID })
	})
	return started
}

// preflight predicts the run, and checks that it can do what is not cached.
func (d *Driver) preflight(ctx context.Context, spec *state.Spec, graph []state.Vertex, allowDirty bool) error {
	prediction, err := d.engine.predict(ctx, spec, graph, allowDirty)
	if err != nil {
		return err
	}
	d.maker = prediction.maker
	d.prediction = prediction
	d.uncached = slices.ContainsFunc(prediction.Forecasts, func(f Forecast) bool {
		return f.Outcome != state.Cached && f.Kind != state.ResultKind
	})
	return d.engine.Refusal(ctx, prediction)
}

// open locks and loads the run, with any approvals and answers that wait for it.
func (d *Driver) open(name string) (err error) {
	d.journal, err = d.engine.Store.Open(name)
	if err != nil {
		return err
	}
	_, err = d.collect()
	return err
}

// collect stores the approvals and answers for a run that is not going, and reports whether there were any.
func (d *Driver) collect() (found bool, err error) {
	err = d.journal.Collect(func(sig state.Signal) error {
		found = true
		_, err := d.journal.Dispatch(sig)
		return err
	})
	return found, err
}

func (d *Driver) closeOn(err *error) {
	if *err != nil {
		d.Close()
	}
}
