package cli

import (
	"cmp"
	"errors"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/action/planset"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/load"
)

// TagFlags is for the commands that compile a plan.
type TagFlags struct {
	Tag []string `short:"t" sep:"none" placeholder:"KEY=VALUE" help:"Set a field that the plan marks with @tag(KEY)."`
}

// Project loads the configuration of the repository around the working directory.
func (env *Env) Project(o eval.Overrides) (*eval.Project, error) {
	p, err := load.Project(env.Ctx, eval.Root("."), o)
	return p, env.Explain(err)
}

// Routing loads this machine's routing, and prints what is wrong with it.
func (env *Env) Routing(p *eval.Project) (dag.Routing, error) {
	routing, err := load.Routing(env.Ctx, p.Root)
	return routing, env.Explain(err)
}

// Plan compiles a plan, and prints its warnings.
func (env *Env) Plan(p *eval.Project, path string, tags []string) (*dag.Plan, error) {
	plan, warnings, err := load.Plan(env.Ctx, p, path, tags)
	if len(warnings) > 0 {
		env.Notef("%v", warnings)
	}
	return plan, env.Explain(err)
}

// Plans compiles several plans that share the -t flags, and prints the errors of all.
func (env *Env) Plans(p *eval.Project, paths, tags []string) ([]*dag.Plan, error) {
	var plans []*dag.Plan
	var failed error
	for i, tags := range planset.ShareTags(paths, tags) {
		plan, err := env.Plan(p, paths[i], tags)
		plans = append(plans, plan)
		failed = cmp.Or(failed, err)
	}
	return plans, failed
}

// Explain prints the findings in err, if it has any, and returns the error to end with.
func (env *Env) Explain(err error) error {
	if found, ok := errors.AsType[diag.List](err); ok {
		env.Notef("%v", found)
		return Reported(fault.Invalid)
	}
	return err
}

// BareProject is the repository without its configuration, for commands that need only a plan's structure.
func BareProject() *eval.Project { return &eval.Project{Root: eval.Root(".")} }

// RoutedProject loads the configuration and the routing, and prints what is wrong with either.
func (env *Env) RoutedProject(o eval.Overrides) (*eval.Project, dag.Routing, error) {
	p, err := env.Project(o)
	if err != nil {
		return nil, dag.Routing{}, err
	}
	routing, err := env.Routing(p)
	return p, routing, err
}
