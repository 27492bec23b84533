package plan

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/checkout"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/providers/route"
)

type DraftCmd struct {
	Goal             []string `arg:"" help:"What the plan is to achieve."`
	Out              string   `short:"o" placeholder:"FILE" help:"Where to write the plan, instead of plans/NAME.cue."`
	Model            string   `default:"opus" help:"The model that drafts."`
	Effort           string   `default:"high" help:"Its effort level."`
	ProviderPriority []string `placeholder:"LIST" help:"The providers to try, instead of the configured order."`
	Security         string   `placeholder:"MODE" help:"The security profile, instead of the configured one."`
	JSON             bool     `help:"Print JSON."`
}

func (DraftCmd) Help() string {
	return `The agent can read your checkout and change nothing. Its draft is vetted, and the errors go
back to it until the plan is valid. No file is overwritten, and the plan is not run.`
}

type draftResult struct {
	Path    string  `json:"path"`
	Name    string  `json:"name"`
	Phases  int     `json:"phases"`
	Calls   int     `json:"calls"`
	CostUSD float64 `json:"costUSD"`
}

func (c DraftCmd) Run(env *cli.Env) error {
	goal := strings.TrimSpace(strings.Join(c.Goal, " "))
	if goal == "" {
		return fault.New(fault.Invalid, "the goal is empty").Then(`phax plan "what you want done"`)
	}
	if _, err := os.Lstat(c.Out); c.Out != "" && (err == nil || filepath.Ext(c.Out) != ".cue") {
		return fault.New(fault.Invalid, "--out must name a new file that ends in .cue, which %s does not", c.Out).Then("phax plan --help")
	}
	p, routing, err := env.RoutedProject(eval.Overrides{Security: c.Security})
	if err != nil {
		return err
	}
	policy, done := checkout.Policy(env.Ctx, p)
	defer done()
	d, err := c.drafter(env, p, routing, policy)
	if err != nil {
		return err
	}
	plan, draftErr := d.draft(goal)
	if d.text == "" {
		return draftErr
	}
	// A draft that is not valid has been paid for too.
	path, err := cli.WriteNew(cmp.Or(c.Out, filepath.Join(d.project.Root, "plans", cmp.Or(plan.Name, "draft")+".cue")), d.text)
	if err != nil {
		env.Printf("%s", d.text)
		return errors.Join(draftErr, err)
	}
	path = diag.Short(path)
	if draftErr != nil {
		env.Notef("The last draft is in %s.", path)
		if stop := fault.From(draftErr); stop.Kind != fault.Interrupted {
			return stop.Then("edit it, then phax vet %s", dag.Quote(path))
		}
		return draftErr
	}
	if c.JSON {
		return cli.PrintJSON(env, draftResult{path, plan.Name, len(plan.Phases), d.calls, d.costUSD})
	}
	env.Printf("%s\n", path)
	for _, phase := range plan.Phases {
		env.Notef("  %s", strings.TrimSuffix(phase.ID+", after "+strings.Join(phase.Needs, ", "), ", after "))
	}
	env.Notef("Drafted for $%.2f. Read it before you run it.\nNext: phax run %s", d.costUSD, dag.Quote(path))
	return nil
}

func (c DraftCmd) drafter(env *cli.Env, p *eval.Project, routing dag.Routing, policy sandbox.Policy) (*drafter, error) {
	if policy.Repo == nil {
		return nil, fault.New(fault.UnsafeGit, "%s is not in a git checkout", p.Root).Then("git init")
	}
	routes, err := route.Resolve(routing, dag.Choice{Model: c.Model, Effort: c.Effort}, policy.Security.Mode, c.ProviderPriority)
	if err != nil {
		return nil, fault.New(fault.Preflight, "%v", err).Then("phax agent models")
	}
	login, err := agent.Preflight(env.Ctx, routes[0], policy)
	if err != nil {
		return nil, err
	}
	env.Notef("Drafting with %s (%s), on %s", routes[0].Model, routes[0].Provider, login)
	return newDrafter(env, p, routing, agent.Call{Route: routes[0], Policy: policy}), nil
}
