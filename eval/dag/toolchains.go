package dag

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Toolchains is what the box knows of the tools that projects use. It ships with phax,
// and cue/sandbox.cue describes each list.
type Toolchains struct {
	Caches           []string `json:"caches"`
	Folders          []string `json:"folders"`
	Installations    []string `json:"toolchains"`
	Settings         []string `json:"settings"`
	RegistryFiles    []string `json:"registryFiles"`
	RegistryEnv      Names    `json:"registryEnv"`
	Moves            []Move   `json:"moves"`
	OutputEnv        []string `json:"outputEnv"`
	EnvironmentEnv   []string `json:"environmentEnv"`
	TrustEnv         []string `json:"trustEnv"`
	Makers           []Maker  `json:"makers"`
	SiblingManifests []string `json:"siblingManifests"`
	Credentials      []string `json:"credentials"`
	Env              Names    `json:"env"`
	SecretEnv        Names    `json:"secretEnv"`
	Registries       []string `json:"registries"`
}

// Move is a variable that moves a file or folder from its usual place.
type Move struct {
	Usual    string `json:"usual"`
	Variable string `json:"variable"`
}

// Maker names the programs that make a tool folder, such as node_modules.
type Maker struct {
	Folder   string   `json:"folder"`
	Programs []string `json:"programs"`
}

// Names are globs over the upper-cased names of variables.
type Names []string

// Match reports whether one of the globs covers a variable.
func (n Names) Match(variable string) bool {
	// A glob's star stops at a slash, which npm's names may hold.
	upper := strings.ReplaceAll(strings.ToUpper(variable), "/", "_")
	return slices.ContainsFunc(n, func(glob string) bool { return doublestar.MatchUnvalidated(glob, upper) })
}
