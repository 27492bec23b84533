package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/extract"
	"phax.dev/phax/eval/markdown"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/exec/sandbox"
	"phax.dev/phax/providers"
	"phax.dev/phax/providers/route"
)

// extractFreeForm has a model find the phases in Markdown that has no phase headings,
// and caches them where compiling the plan finds them. For any other file it does nothing.
func (a *app) extractFreeForm(path string, choice dag.Choice, refresh bool) error {
	if !markdown.Is(path) {
		return nil
	}
	bare := bareProject()
	home, err := load.Home(a.ctx, bare.Root)
	if err != nil {
		return err
	}
	bare.Config.Home = home
	text, cache, free := bare.FreeForm(path)
	if _, err := os.Stat(cache); !free || (err == nil && !refresh) {
		return nil
	}
	p, err := a.project(eval.Overrides{})
	if err != nil {
		return err
	}
	chosen, err := a.routeFor(p, choice, p.Config.Agent.ExtractPlan)
	if err != nil {
		return err
	}
	prompt, schema, err := extract.Request(text)
	if err != nil {
		return err
	}
	// An empty folder keeps the repository's instructions out of the call.
	dir, err := os.MkdirTemp("", "phax-extract-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	call := agent.Call{
		Route:   chosen,
		Request: providers.Request{Prompt: prompt, Access: providers.NoTools, Schema: schema},
		Policy:  sandbox.Policy{Security: p.Config.Security, Root: p.Root, Worktree: eval.Abs(dir), State: p.Config.Home},
		Env:     []string{"PHAX_PHASE=extract", "PHAX_STEP=work"},
	}
	login, err := agent.Preflight(a.ctx, call.Route, call.Policy)
	if err != nil {
		return err
	}
	a.notef("%s has no phase headings; asking %s for its phases, on %s", path, call.Route.Model, login)
	outcome, err := agent.Ask(a.ctx, call, p.Config.Agent)
	if err != nil {
		return err
	}
	return cacheExtraction(path, cache, outcome.Message)
}

// cacheExtraction keeps a model's answer about the file at path, if it is a valid plan.
func cacheExtraction(path, cache, answer string) error {
	// A CLI that cannot enforce a schema tends to fence its answer.
	if start, end := strings.Index(answer, "{"), strings.LastIndex(answer, "}"); start >= 0 && end > start {
		answer = answer[start : end+1]
	}
	if err := os.MkdirAll(filepath.Dir(cache), 0o700); err != nil {
		return err
	}
	unchecked := strings.TrimSuffix(cache, ".json") + ".unchecked.json"
	if err := writeWhole(unchecked, []byte(answer)); err != nil {
		return err
	}
	err := extract.Check(answer)
	if err == nil {
		_, _, err = bareProject().Plan(unchecked, nil)
	}
	if err != nil {
		return fault.New(fault.Agent, "the model's answer is not a valid plan").Showing(err.Error()).
			Then("give %s headings like ## phase-01 — Title, then phax vet %s", path, dag.Quote(path))
	}
	return os.Rename(unchecked, cache)
}

// routeFor returns the route for what flags ask for, with the configured choice for what they leave out.
func (a *app) routeFor(p *eval.Project, flags, configured dag.Choice) (providers.Route, error) {
	routing, err := a.routing(p)
	if err != nil {
		return providers.Route{}, err
	}
	choice := dag.Choice{Model: cmp.Or(flags.Model, configured.Model), Effort: cmp.Or(flags.Effort, configured.Effort)}
	routes, err := route.Resolve(routing, choice, p.Config.Security.Mode, nil)
	if err != nil {
		return providers.Route{}, fault.New(fault.Preflight, "%v", err).Then("phax agent models")
	}
	return routes[0], nil
}
