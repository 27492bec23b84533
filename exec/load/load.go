// Package load is how phax's programs read the configuration, the routing and plans.
// It has package eval do so, in a bounded child process wherever a file could run away.
//
// What is wrong with a file, a limit included, is returned as a diag.List.
package load

import (
	"context"
	"errors"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
)

// Project loads the configuration of the repository at root.
func Project(ctx context.Context, root string, o eval.Overrides) (*eval.Project, error) {
	got, err := evaluate(ctx, projectJob{root, o}, eval.UnboundedConfig(root))
	return got.Project, err
}

// Routing loads this machine's routing and catalog. It reads none of the configuration of the repository at root.
func Routing(ctx context.Context, root string) (dag.Routing, error) {
	got, err := evaluate(ctx, routingJob{root}, eval.UnboundedRouting())
	return got.Routing, err
}

// Plan compiles the plan at path, with key=value tags.
func Plan(ctx context.Context, p *eval.Project, path string, tags []string) (*dag.Plan, diag.List, error) {
	// A name such as /dev/fd/63 means another file to a child, until it is resolved.
	path = eval.Abs(path)
	got, err := evaluate(ctx, planJob{p, path, tags}, eval.UnboundedPlan(path))
	return got.Plan, got.Warnings, err
}

// Home returns the folder for the state of the repository at root, even if its configuration has errors.
func Home(ctx context.Context, root string) (string, error) {
	got, err := evaluate(ctx, homeJob{root}, eval.UnboundedHome(root))
	if _, overLimit := errors.AsType[diag.List](err); overLimit {
		return eval.UserDir(), nil
	}
	return got.Home, err
}

// evaluate does a job, given those of its files that could run away.
func evaluate(ctx context.Context, j job, unbounded []string) (answer, error) {
	if len(unbounded) == 0 {
		return j.do()
	}
	return inChild(ctx, request{j, unbounded, defaultLimits})
}
