package dag

import (
	"slices"
	"strings"
)

// Secret reports whether a variable is token-like, and not one that PassEnv lets through.
func (s Security) Secret(name string) bool {
	upper := strings.ToUpper(name)
	return slices.ContainsFunc(s.SecretEnv, func(glob string) bool {
		// Most globs fail this test, which is far quicker than a match.
		core := strings.Trim(glob, "*")
		return (strings.Contains(upper, core) || strings.ContainsAny(core, "*?[{")) && Match(glob, upper)
	}) && !MatchAny(s.PassEnv, name)
}
