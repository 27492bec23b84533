package provider

import (
	"cmp"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/exec/action/probe"
)

type ProbeCmd struct {
	Security string `placeholder:"MODE" help:"The security profile, instead of the configured one."`
	JSON     bool   `help:"Print JSON."`
}

func (ProbeCmd) Help() string {
	return `Asks each provider's CLI for its version and tries its sandbox. No model is called, so a
login is named but not tested.`
}

func (c ProbeCmd) Run(env *cli.Env) error {
	p, routing, err := env.RoutedProject(eval.Overrides{Security: c.Security})
	if err != nil {
		return err
	}
	probed, err := probe.Providers(env.Ctx, p, routing)
	if err != nil {
		return err
	}
	if c.JSON {
		return cli.PrintJSON(env, probed)
	}
	rows := [][]string{{"PROVIDER", "ROUTING", "VERSION", "STATUS"}}
	for _, found := range probed {
		verdict := cmp.Or(found.Problem, "ready, with "+found.Login)
		rows = append(rows, []string{found.Provider, enabledText(found.Enabled), cmp.Or(found.Version, "-"), verdict})
	}
	env.Printf("%s", table(rows))
	return nil
}
