package main

import (
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
)

type providerCommands struct {
	Agent struct {
		Models  agentModelsCmd  `cmd:"" help:"List the model catalog."`
		Resolve agentResolveCmd `cmd:"" help:"Show which provider, model and effort a request gets, and why."`
		Probe   agentProbeCmd   `cmd:"" help:"Check which agent CLIs are installed and can run in this security mode."`
		Setup   struct {
			Providers   agentSetupProvidersCmd `cmd:"" help:"Enable the providers that are installed, and disable the others."`
			MistralVibe agentSetupVibeCmd      `cmd:"" help:"Add phax's model aliases to Mistral Vibe's config."`
		} `cmd:"" help:"Set providers up."`
	} `cmd:"" help:"Inspect and set up agent CLIs and model routing."`
}

// routedProject loads the configuration and the routing, and prints what is wrong with either.
func (a *app) routedProject(o eval.Overrides) (*eval.Project, dag.Routing, error) {
	p, err := a.project(o)
	if err != nil {
		return nil, dag.Routing{}, err
	}
	routing, err := a.routing(p)
	return p, routing, err
}
