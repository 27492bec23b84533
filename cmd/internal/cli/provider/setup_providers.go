package provider

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/exec/action/settings"
)

type SetupProvidersCmd struct {
	Write bool `help:"Make the changes, instead of only showing them."`
	JSON  bool `help:"Print JSON."`
}

func (SetupProvidersCmd) Help() string {
	return `Changes only the "enabled" fields of ~/.phax/providers.cue (or .json). Claude Code is left
as it is. An enabled provider that comes before Claude Code in providerPriority then gets
the phases that it has an equivalent model for.`
}

func (c SetupProvidersCmd) Run(env *cli.Env) error {
	p, routing, err := env.RoutedProject(eval.Overrides{})
	if err != nil {
		return err
	}
	switches, err := settings.FindSwitches(env.Ctx, routing)
	if err != nil {
		return err
	}
	if c.Write {
		if err := switches.Save(env.Ctx, p.Root); err != nil {
			return err
		}
	}
	if c.JSON {
		return cli.PrintJSON(env, switches.All)
	}
	changes := switches.Changes()
	for _, s := range changes {
		env.Printf("%s: %s -> %s\n", s.Provider, enabledText(!s.Enabled), enabledText(s.Enabled))
	}
	switch {
	case len(changes) == 0:
		env.Printf("Nothing to change.\n")
	case c.Write:
		env.Printf("Wrote %s\n", switches.Path)
	default:
		env.Printf("Nothing was written. Next: phax agent setup providers --write\n")
	}
	return nil
}
