package provider

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/sourcegraph/conc/iter"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/providers"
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

type providerSwitch struct {
	Provider string `json:"provider"`
	Enabled  bool   `json:"enabled"`
	Changed  bool   `json:"changed"`
}

func (c SetupProvidersCmd) Run(env *cli.Env) error {
	p, routing, err := env.RoutedProject(eval.Overrides{})
	if err != nil {
		return err
	}
	switches := iter.Map(slices.Sorted(maps.Keys(routing.Providers)), func(id *string) providerSwitch {
		provider := routing.Providers[*id]
		if *id == dag.Hub {
			return providerSwitch{Provider: *id, Enabled: provider.Enabled}
		}
		_, err := agent.Version(env.Ctx, providers.Route{Provider: *id, CLI: provider.CLI})
		return providerSwitch{*id, err == nil, provider.Enabled != (err == nil)}
	})
	path, before, err := eval.ProvidersFile()
	if err = errors.Join(err, env.Ctx.Err()); err != nil {
		return err
	}
	changes := slices.DeleteFunc(slices.Clone(switches), func(s providerSwitch) bool { return !s.Changed })
	if c.Write && len(changes) > 0 {
		if err := writeSwitches(env, p, path, before, changes); err != nil {
			return err
		}
	}
	if c.JSON {
		return cli.PrintJSON(env, switches)
	}
	for _, s := range changes {
		env.Printf("%s: %s -> %s\n", s.Provider, enabledText(!s.Enabled), enabledText(s.Enabled))
	}
	switch {
	case len(changes) == 0:
		env.Printf("Nothing to change.\n")
	case c.Write:
		env.Printf("Wrote %s\n", path)
	default:
		env.Printf("Nothing was written. Next: phax agent setup providers --write\n")
	}
	return nil
}

// writeSwitches puts the file back if it no longer loads, as when it computes a field that was set.
func writeSwitches(env *cli.Env, p *eval.Project, path string, before []byte, changes []providerSwitch) (err error) {
	content := before
	for _, s := range changes {
		if content, err = eval.SetField(path, content, []string{"providers", s.Provider, "enabled"}, strconv.FormatBool(s.Enabled)); err != nil {
			return err
		}
	}
	if err := cli.ReplaceSettings(path, content); err != nil {
		return err
	}
	if _, err := load.Routing(env.Ctx, p.Root); err != nil {
		return errors.Join(fault.New(fault.Invalid, "%s computes the field enabled, so phax cannot set it; edit the file by hand", path), cli.ReplaceSettings(path, before))
	}
	return nil
}
