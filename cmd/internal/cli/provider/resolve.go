package provider

import (
	"fmt"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/providers"
	"phax.dev/phax/providers/route"
)

type ResolveCmd struct {
	Model            string   `required:"" help:"A model's id, a family, or an alias such as sonnet."`
	Effort           string   `default:"medium" help:"The effort level."`
	ProviderPriority []string `placeholder:"LIST" help:"The providers to try, instead of the configured order."`
	Security         string   `placeholder:"MODE" help:"The security profile, instead of the configured one."`
	JSON             bool     `help:"Print JSON."`
}

func (ResolveCmd) Help() string {
	return `Routes a request as "phax run" would, under this repository's security mode, and lists
the providers that a phase would move to at a usage limit. It starts no agent.`
}

type selection struct {
	Provider      string `json:"provider"`
	Family        string `json:"family"`
	ConcreteModel string `json:"concreteModel"`
	Thinking      string `json:"thinking"`
}

func selected(r providers.Route) selection { return selection{r.Provider, r.Family, r.Model, r.Effort} }

func (s selection) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s, %s, %s", s.Provider, s.ConcreteModel, s.Thinking), ", ")
}

type resolution struct {
	Requested    dag.Choice       `json:"requested"`
	Selected     selection        `json:"selected"`
	Relationship dag.Relationship `json:"relationship"`
	Reason       string           `json:"reason"`
	Skipped      []string         `json:"skipped,omitempty"`
	Fallbacks    []selection      `json:"fallbacks,omitempty"`
	Warning      string           `json:"warning,omitempty"`
}

func (c ResolveCmd) Run(env *cli.Env) error {
	p, routing, err := env.RoutedProject(eval.Overrides{Security: c.Security})
	if err != nil {
		return err
	}
	choice, mode := dag.Choice{Model: c.Model, Effort: c.Effort}, p.Config.Security.Mode
	routes, err := route.Resolve(routing, choice, mode, c.ProviderPriority)
	if err != nil {
		return fault.New(fault.Preflight, "%v", err).Then("phax agent models")
	}
	first := routes[0]
	r := resolution{Requested: choice, Selected: selected(first), Relationship: first.Relationship, Skipped: first.Skipped, Warning: first.Warning}
	r.Reason = fmt.Sprintf("%s is the first enabled provider that can run %s or its equivalent in %s mode", first.Provider, c.Model, mode)
	if len(r.Skipped) > 0 {
		r.Reason += " (skipped " + strings.Join(r.Skipped, "; ") + ")"
	}
	for _, next := range routes[1:] {
		r.Fallbacks = append(r.Fallbacks, selected(next))
	}
	if r.Warning != "" {
		env.Notef("warning: %s", r.Warning)
	}
	if c.JSON {
		return cli.PrintJSON(env, r)
	}
	env.Printf("%v (%s)\n%s\n", r.Selected, r.Relationship, r.Reason)
	for _, next := range r.Fallbacks {
		env.Printf("At a usage limit: %v\n", next)
	}
	return nil
}
