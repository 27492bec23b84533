package provider

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/exec/action/settings"
)

type SetupVibeCmd struct {
	InstallModelAliases bool `help:"Append the missing aliases, instead of only showing them."`
	DryRun              bool `help:"Write nothing."`
	JSON                bool `help:"Print JSON."`
}

func (SetupVibeCmd) Help() string {
	return `Vibe selects a thinking level through a model alias. This appends phax's aliases to Vibe's
config.toml, keeps all that the file holds, and is safe to repeat. Without them, phax
defines the alias for each call through the environment.`
}

func (c SetupVibeCmd) Run(env *cli.Env) error {
	_, routing, err := env.RoutedProject(eval.Overrides{})
	if err != nil {
		return err
	}
	aliases, err := settings.AddVibeAliases(routing, c.InstallModelAliases && !c.DryRun)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return cli.PrintJSON(env, aliases)
	case len(aliases.Missing) == 0:
		env.Printf("%s has all the aliases.\n", aliases.Path)
	case aliases.Written:
		env.Printf("Added %d aliases to %s\n", len(aliases.Missing), aliases.Path)
	default:
		env.Printf("Would append to %s:\n%s\n", aliases.Path, aliases.Addition)
		env.Printf("Next: phax agent setup mistral-vibe --install-model-aliases\n")
	}
	return nil
}
