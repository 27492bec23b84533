package plan

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/extract"
	"phax.dev/phax/eval/markdown"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/providers"
	"phax.dev/phax/providers/route"
)

// Extraction asks for the phases of the plan at path.
type Extraction struct {
	Path    string
	Refresh bool
	// The rest is what the command's flags say.
	Choice    dag.Choice
	Overrides eval.Overrides
	Priority  []string
	BudgetUSD float64
	// preflight, if set, may refuse before anything is paid for.
	Preflight func(*eval.Project) error
}

// ExtractFreeForm has a model find the phases in Markdown that has no phase headings,
// and caches them where compiling the plan finds them. For any other file it does nothing.
func ExtractFreeForm(env *cli.Env, x Extraction) (used providers.Usage, err error) {
	if !markdown.Is(x.Path) {
		return used, nil
	}
	bare := cli.BareProject()
	if bare.Config.Home, err = load.Home(env.Ctx, bare.Root); err != nil {
		return used, err
	}
	text, cache, free := bare.FreeForm(x.Path)
	if _, err := os.Stat(cache); !free || (err == nil && !x.Refresh) {
		return used, nil
	}
	p, err := env.Project(x.Overrides)
	if err == nil && x.Preflight != nil {
		err = x.Preflight(p)
	}
	if err != nil {
		return used, err
	}
	outcome, err := askForPhases(env, x, p, text)
	if err != nil {
		return outcome.Usage, err
	}
	return outcome.Usage, cacheExtraction(x.Path, cache, outcome.Message)
}

func askForPhases(env *cli.Env, x Extraction, p *eval.Project, text string) (none providers.Outcome, err error) {
	chosen, err := routeFor(env, p, x.Choice, p.Config.Agent.ExtractPlan, x.Priority)
	if err != nil {
		return none, err
	}
	prompt, schema := extract.Request(text)
	// An empty folder keeps the repository's instructions out of the call.
	dir, err := os.MkdirTemp("", "phax-extract-")
	if err != nil {
		return none, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	call := agent.Call{
		Route:   chosen,
		Request: providers.Request{Prompt: prompt, Access: providers.NoTools, Schema: schema, BudgetUSD: x.BudgetUSD},
		Policy:  sandbox.Policy{Security: p.Config.Security, Root: p.Root, Worktree: eval.Abs(dir), State: p.Config.Home},
		Env:     []string{"PHAX_PHASE=extract", "PHAX_STEP=work"},
	}
	login, err := agent.Preflight(env.Ctx, call.Route, call.Policy)
	if err != nil {
		return none, err
	}
	env.Notef("%s has no phase headings; asking %s for its phases, on %s", x.Path, call.Route.Model, login)
	return agent.Ask(env.Ctx, call, p.Config.Agent)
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
		_, _, err = cli.BareProject().Plan(unchecked, nil)
	}
	if err != nil {
		return fault.New(fault.Agent, "the model's answer is not a valid plan").Showing(err.Error()).
			Then("give %s headings like ## phase-01 — Title, then phax vet %s", path, dag.Quote(path))
	}
	return os.Rename(unchecked, cache)
}

// routeFor returns the route for what flags ask for, with the configured choice for what they leave out.
func routeFor(env *cli.Env, p *eval.Project, flags, configured dag.Choice, priority []string) (providers.Route, error) {
	routing, err := env.Routing(p)
	if err != nil {
		return providers.Route{}, err
	}
	choice := dag.Choice{Model: cmp.Or(flags.Model, configured.Model), Effort: cmp.Or(flags.Effort, configured.Effort)}
	routes, err := route.Resolve(routing, choice, p.Config.Security.Mode, priority)
	if err != nil {
		return providers.Route{}, fault.New(fault.Preflight, "%v", err).Then("phax agent models")
	}
	return routes[0], nil
}
