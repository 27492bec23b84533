package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime/metrics"
	"slices"
	"time"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/exec/fault"
)

// The bound on evaluating one file. It leaves room to refuse within 15 s and 2 GB.
const (
	evalTime   = 12 * time.Second
	evalMemory = 1 << 30
)

// tagFlags is for the commands that compile a plan.
type tagFlags struct {
	Tag []string `short:"t" sep:"none" placeholder:"KEY=VALUE" help:"Set a field that the plan marks with @tag(KEY)."`
}

// project loads the configuration of the repository around the working directory.
func (a *app) project(o eval.Overrides) (*eval.Project, error) {
	var p *eval.Project
	err := a.bounded("the configuration", func() (err error) {
		p, err = eval.Open(eval.Root("."), o)
		return err
	})
	return p, a.explain(err)
}

// plan compiles a plan, and prints its warnings.
func (a *app) plan(p *eval.Project, path string, tags []string) (*dag.Plan, error) {
	var plan *dag.Plan
	var warnings diag.List
	err := a.bounded(path, func() (err error) {
		plan, warnings, err = p.Plan(path, tags)
		return err
	})
	if len(warnings) > 0 {
		a.notef("%v", warnings)
	}
	return plan, a.explain(err)
}

// plans compiles several plans that share the -t flags, and prints the errors of all.
func (a *app) plans(p *eval.Project, paths, tags []string) ([]*dag.Plan, error) {
	var plans []*dag.Plan
	var failed error
	for i, tags := range shareTags(paths, tags) {
		plan, err := a.plan(p, paths[i], tags)
		plans, failed = append(plans, plan), cmp.Or(failed, err)
	}
	return plans, failed
}

// shareTags gives each plan the tags that it declares. One that none declares
// goes to all, which makes it an error.
func shareTags(paths, tags []string) [][]string {
	shares := make([][]string, len(paths))
	for i, path := range paths {
		shares[i] = source.Declared(path, tags)
	}
	declared := slices.Concat(shares...)
	unknown := slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return slices.Contains(declared, tag) })
	for i := range shares {
		shares[i] = append(shares[i], unknown...)
	}
	return shares
}

// explain prints the findings in err, if it has any, and returns the error to end with.
func (a *app) explain(err error) error {
	if found, ok := errors.AsType[diag.List](err); ok {
		a.notef("%v", found)
		return reported(fault.Invalid)
	}
	return err
}

// bounded runs an evaluation. CUE cannot be cancelled, so past a bound, or on an
// interrupt, the process ends. Nothing has been started or written at that point.
func (a *app) bounded(what string, evaluate func() error) error {
	finished, err := bound{evalTime, evalMemory}.watch(a.ctx, what, evaluate)
	if !finished {
		os.Exit(a.exitCode(err))
	}
	return err
}

// bound is what one evaluation may take.
type bound struct {
	time   time.Duration
	memory uint64
}

// watch returns the evaluation's error or, while it still runs, the reason to give up on it.
func (b bound) watch(ctx context.Context, what string, evaluate func() error) (finished bool, err error) {
	done := make(chan error, 1)
	go func() { done <- evaluate() }()
	tick, deadline := time.Tick(20*time.Millisecond), time.After(b.time)
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for {
		select {
		case err := <-done:
			return true, err
		case <-ctx.Done():
			return false, ctx.Err()
		case <-deadline:
			return false, fault.New(fault.Invalid, "%s takes over the limit of %v to evaluate; look for a runaway comprehension, or split it", what, b.time)
		case <-tick:
			if metrics.Read(heap); heap[0].Value.Uint64()+heap[1].Value.Uint64() > b.memory {
				return false, fault.New(fault.Invalid, "%s takes over the limit of %d GB of memory to evaluate; look for a runaway comprehension, or split it", what, b.memory>>30)
			}
		}
	}
}

// bareProject is the repository without its configuration, for commands that need only a plan's structure.
func bareProject() *eval.Project { return &eval.Project{Root: eval.Root(".")} }
