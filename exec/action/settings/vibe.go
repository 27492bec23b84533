package settings

import (
	"os"
	"slices"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/providers"
	"phax.dev/phax/providers/route"
	"phax.dev/phax/providers/vibe"
)

// VibeAliases are the model aliases that Mistral Vibe's configuration lacks.
type VibeAliases struct {
	Path    string   `json:"path"`
	Missing []string `json:"missing"`
	Written bool     `json:"written"`
	// Addition is the text that defines the missing ones.
	Addition []byte `json:"-"`
}

// AddVibeAliases finds the aliases of the catalog that Vibe lacks and, with write, appends them to its configuration.
func AddVibeAliases(routing dag.Routing, write bool) (VibeAliases, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return VibeAliases{}, err
	}
	path := vibe.ConfigPath(providers.Launch{
		Route: providers.Route{CLI: routing.Providers[dag.Vibe].CLI},
		Env:   os.Environ(),
		Home:  home,
	})
	before, _, err := readIfAny(path)
	if err != nil {
		return VibeAliases{}, err
	}
	addition, missing, err := vibe.AddAliases(before, vibeModels(routing))
	if err != nil {
		return VibeAliases{}, fault.New(fault.Invalid, "%s was left as it is: %v", path, err)
	}
	aliases := VibeAliases{
		Path:     path,
		Missing:  append([]string{}, missing...),
		Written:  write && len(missing) > 0,
		Addition: addition,
	}
	if aliases.Written {
		err = replace(path, slices.Concat(before, addition))
	}
	return aliases, err
}

func vibeModels(routing dag.Routing) []string {
	var ids []string
	for _, entry := range route.Catalog(routing) {
		if entry.Provider == dag.Vibe {
			ids = append(ids, entry.ID)
		}
	}
	return ids
}
