package settings

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/sourcegraph/conc/iter"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/load"
	"phax.dev/phax/providers"
)

// Switch says whether a provider is to be enabled, and whether that is a change.
type Switch struct {
	Provider string `json:"provider"`
	Enabled  bool   `json:"enabled"`
	Changed  bool   `json:"changed"`
}

// Switches enables the providers that are installed, and disables the others. It leaves Claude Code as it is.
type Switches struct {
	// Path is the file that holds them.
	Path string
	All  []Switch

	content []byte
}

// FindSwitches asks each provider's CLI whether it is there. It writes nothing.
func FindSwitches(ctx context.Context, routing dag.Routing) (Switches, error) {
	all := iter.Map(slices.Sorted(maps.Keys(routing.Providers)), func(id *string) Switch {
		provider := routing.Providers[*id]
		if *id == dag.Hub {
			return Switch{Provider: *id, Enabled: provider.Enabled}
		}
		_, err := agent.Version(ctx, providers.Route{Provider: *id, CLI: provider.CLI})
		installed := err == nil
		return Switch{Provider: *id, Enabled: installed, Changed: installed != provider.Enabled}
	})
	path, content, err := eval.ProvidersFile()
	return Switches{Path: path, All: all, content: content}, errors.Join(err, ctx.Err())
}

// Changes returns the switches that differ from the routing.
func (s Switches) Changes() []Switch {
	return slices.DeleteFunc(slices.Clone(s.All), func(one Switch) bool { return !one.Changed })
}

// Save writes any changes. It puts the file back if that no longer loads, as when it computes a field that was set.
func (s Switches) Save(ctx context.Context, root string) error {
	changes := s.Changes()
	if len(changes) == 0 {
		return nil
	}
	content := s.content
	for _, change := range changes {
		labels := []string{"providers", change.Provider, "enabled"}
		edited, err := eval.SetField(s.Path, content, labels, strconv.FormatBool(change.Enabled))
		if err != nil {
			return err
		}
		content = edited
	}
	if err := replace(s.Path, content); err != nil {
		return err
	}
	if _, err := load.Routing(ctx, root); err != nil {
		const computed = "%s computes the field enabled, so phax cannot set it; edit the file by hand"
		return errors.Join(fault.New(fault.Invalid, computed, s.Path), replace(s.Path, s.content))
	}
	return nil
}
