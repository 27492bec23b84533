package engine

import (
	"context"
	"slices"
	"time"

	"github.com/sourcegraph/conc/panics"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/preflight"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/runner"
	"phax.dev/phax/exec/sched"
	"phax.dev/phax/exec/work"
	"phax.dev/phax/providers"
)

// task returns the scheduler's task for a queued node. The run's lock is held.
func (d *Driver) task(id string) sched.Task {
	run := d.journal.Run
	n := *run.Node(id)
	job := d.maker.job(n.Vertex, func(id string) state.Result { return *run.Node(id).Result })
	_, question := d.maker.landingOf(n.Vertex)
	task := sched.Task{Rank: n.Rank, Order: run.Index(id)}
	// A run that is all cached has no need to load the routing.
	if n.Kind == state.AgentPhase && d.uncached {
		d.route(job, n.Provider)
	}
	if job.Route != nil {
		task.Class = job.Route.Provider
		task.Limit = job.Route.MaxJobs
	}
	ctx, cancel := context.WithCancelCause(d.uncancelled)
	d.active[id] = &activity{cancel: cancel}
	task.Run = func() {
		defer d.tasks.Done()
		defer cancel(nil)
		send := func(e state.Event) bool { return d.dispatch(state.Signal{Node: id, Try: n.Try, Event: e}) }
		if !send(state.NodeStarted{}) {
			return
		}
		if question != "" {
			send(state.QuestionAsked{Text: question})
			return
		}
		var last state.Event
		panicked := panics.Try(func() { last = d.do(ctx, job, func(e state.Event) { send(e) }) })
		if panicked != nil {
			bug := fault.New(fault.Other, "phax has a bug: %v", panicked.Value).Showing(string(panicked.Stack))
			last = state.NodeFailed{Error: bug}
		}
		send(last)
	}
	return task
}

// do takes a job from the cache, or gives it to an executor.
func (d *Driver) do(ctx context.Context, job *work.Job, emit func(state.Event)) state.Event {
	result, err := d.engine.Runner.Cached(ctx, job)
	if err != nil {
		return runner.Ending(ctx, err)
	}
	if result != nil {
		return state.NodeSucceeded{Result: *result}
	}
	if job.Route != nil {
		// The job has its place among its provider's; a limit hit since sends it back to the queue.
		_, job.LimitedUntil = d.engine.limits.pick([]providers.Route{*job.Route}, "")
	} else if job.Node.Kind != state.CommandPhase {
		d.route(job, "")
	}
	d.mu.Lock()
	if job.Route != nil {
		job.NoAgent = d.loggedOut[job.Route.Provider]
	}
	if budget := d.Spec().BudgetUSD; budget > 0 {
		job.AllowanceUSD = new(budget - d.spent())
	}
	d.mu.Unlock()
	if d.Remote != nil && job.Node.Kind != state.ResultKind {
		return d.Remote.Run(ctx, job, emit)
	}
	return d.engine.Runner.Run(ctx, job, emit)
}

// route tells a job who makes its calls, or why nobody can.
func (d *Driver) route(job *work.Job, current string) {
	route, until, err := d.choose(job.Phase, job.Phase.Choice, current)
	if err != nil {
		job.NoAgent = fault.From(err)
		return
	}
	job.Route = &route
	job.LimitedUntil = until
	if job.Phase.Escalate == (dag.Choice{}) {
		return
	}
	if stronger, until, err := d.choose(job.Phase, job.Phase.Escalate, route.Provider); err == nil && until.IsZero() {
		job.Escalation = &stronger
	}
}

// choose picks the route for a call, as limits.pick does, among the providers that can run here.
func (d *Driver) choose(phase dag.Phase, choice dag.Choice, current string) (providers.Route, time.Time, error) {
	routes, err := d.engine.routes(d.Spec(), phase, choice)
	if err != nil {
		return providers.Route{}, time.Time{}, err
	}
	for {
		route, until := d.engine.limits.pick(routes, current)
		// The first route had its preflight before the run, and a worker does its own.
		if route.Provider == routes[0].Provider || d.Remote != nil {
			return route, until, nil
		}
		if login, err := d.engine.Runner.Preflight(d.uncancelled, route, d.Spec().Config); err == nil {
			preflight.Announce(d.engine.Notify, route, login)
			return route, until, nil
		}
		unfit := func(other providers.Route) bool { return other.Provider == route.Provider }
		routes = slices.DeleteFunc(routes, unfit)
	}
}
