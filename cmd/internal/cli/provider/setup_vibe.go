package provider

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/providers"
	"phax.dev/phax/providers/route"
	"phax.dev/phax/providers/vibe"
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

type vibeAliases struct {
	Path    string   `json:"path"`
	Missing []string `json:"missing"`
	Written bool     `json:"written"`
}

func (c SetupVibeCmd) Run(env *cli.Env) error {
	_, routing, err := env.RoutedProject(eval.Overrides{})
	if err != nil {
		return err
	}
	var ids []string
	for _, e := range route.Catalog(routing) {
		if e.Provider == dag.Vibe {
			ids = append(ids, e.ID)
		}
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	path := vibe.ConfigPath(providers.Job{Route: providers.Route{CLI: routing.Providers[dag.Vibe].CLI}, Env: os.Environ(), Home: home})
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	suffix, missing, err := vibe.AddAliases(before, ids)
	if err != nil {
		return fault.New(fault.Invalid, "%s was left as it is: %v", path, err)
	}
	result := vibeAliases{path, append([]string{}, missing...), c.InstallModelAliases && !c.DryRun && len(missing) > 0}
	if result.Written {
		if err := cli.ReplaceSettings(path, slices.Concat(before, suffix)); err != nil {
			return err
		}
	}
	switch {
	case c.JSON:
		return cli.PrintJSON(env, result)
	case len(missing) == 0:
		env.Printf("%s has all the aliases.\n", path)
	case result.Written:
		env.Printf("Added %d aliases to %s\n", len(missing), path)
	default:
		env.Printf("Would append to %s:\n%s\nNext: phax agent setup mistral-vibe --install-model-aliases\n", path, suffix)
	}
	return nil
}
