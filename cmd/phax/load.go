package main

import (
	"cmp"
	"errors"
	"slices"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/load"
)

// tagFlags is for the commands that compile a plan.
type tagFlags struct {
	Tag []string `short:"t" sep:"none" placeholder:"KEY=VALUE" help:"Set a field that the plan marks with @tag(KEY)."`
}

// project loads the configuration of the repository around the working directory.
func (a *app) project(o eval.Overrides) (*eval.Project, error) {
	p, err := load.Project(a.ctx, eval.Root("."), o)
	return p, a.explain(err)
}

// routing loads this machine's routing, and prints what is wrong with it.
func (a *app) routing(p *eval.Project) (dag.Routing, error) {
	routing, err := load.Routing(a.ctx, p.Root)
	return routing, a.explain(err)
}

// plan compiles a plan, and prints its warnings.
func (a *app) plan(p *eval.Project, path string, tags []string) (*dag.Plan, error) {
	plan, warnings, err := load.Plan(a.ctx, p, path, tags)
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

// bareProject is the repository without its configuration, for commands that need only a plan's structure.
func bareProject() *eval.Project { return &eval.Project{Root: eval.Root(".")} }
