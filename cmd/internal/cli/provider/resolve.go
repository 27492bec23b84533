package provider

import (
	"fmt"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/providers"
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
	wish := agent.Wish{
		Choice:   dag.Choice{Model: c.Model, Effort: c.Effort},
		Mode:     p.Config.Security.Mode,
		Priority: c.ProviderPriority,
	}
	routes, err := agent.Resolve(routing, wish)
	if err != nil {
		return err
	}
	r := resolutionOf(wish, routes)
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

func resolutionOf(wish agent.Wish, routes []providers.Route) resolution {
	const reason = "%s is the first enabled provider that can run %s or its equivalent in %s mode"
	first := routes[0]
	r := resolution{
		Requested:    wish.Choice,
		Selected:     selected(first),
		Relationship: first.Relationship,
		Reason:       fmt.Sprintf(reason, first.Provider, wish.Model, wish.Mode),
		Skipped:      first.Skipped,
		Warning:      first.Warning,
	}
	if len(r.Skipped) > 0 {
		r.Reason += " (skipped " + strings.Join(r.Skipped, "; ") + ")"
	}
	for _, next := range routes[1:] {
		r.Fallbacks = append(r.Fallbacks, selected(next))
	}
	return r
}
