package run

import (
	"path/filepath"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/action/freeform"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/providers"
)

// extract has a model find the phases of a plan that needs it, and returns what that has used.
func (c *Cmd) extract(env *cli.Env, path, name string) (providers.Usage, error) {
	doc, err := freeform.Pending(env.Ctx, path, c.Refresh)
	if err != nil || doc == nil {
		return providers.Usage{}, err
	}
	p, err := env.Project(c.overrides())
	if err != nil {
		return providers.Usage{}, err
	}
	if err := c.checkStart(env, p, path, name); err != nil {
		return providers.Usage{}, err
	}
	routing, err := env.Routing(p)
	if err != nil {
		return providers.Usage{}, err
	}
	extractor := freeform.Extractor{
		Project:   p,
		Choice:    p.Config.Agent.ExtractPlan,
		Priority:  c.ProviderPriority,
		BudgetUSD: orZero(c.Budget),
		Notify:    env.Note,
	}
	return extractor.Extract(env.Ctx, routing, doc)
}

// checkStart refuses, before the model is paid, a run that could not start whatever its phases turn out to be.
func (c *Cmd) checkStart(env *cli.Env, p *eval.Project, path, name string) error {
	repo, err := env.Repo()
	if err != nil {
		return err
	}
	e := env.EngineFor(repo, p.Config.Home)
	defer e.Close()
	// With several profiles, compiling will ask for one.
	gates, _ := p.Gates("")
	inRepo, _ := filepath.Rel(p.Root, eval.Abs(path))
	spec := state.Spec{Plan: dag.Plan{Path: inRepo, Gates: gates}, Config: p.Config, Command: c.again(path, name, nil)}
	return e.CheckStart(env.Ctx, engine.Request{Spec: spec, Rev: c.Base, AllowDirty: c.AllowDirty})
}
