package work

import (
	"slices"

	"phax.dev/phax/eval/dag"
)

// Assignments returns the VAR=x words of every command, since some of them are secrets.
func Assignments(plan dag.Plan, config dag.Config) []string {
	words := slices.Clone(config.Orient.Env)
	for _, c := range slices.Concat(config.Commands.Setup, config.Commands.Lock, config.Commands.Cleanup) {
		words = append(words, c.Env...)
	}
	gates := slices.Clone(plan.Gates)
	for _, p := range plan.Phases {
		words = append(words, p.Run.Env...)
		gates = append(gates, p.Gates...)
	}
	for _, g := range gates {
		words = append(words, g.Command.Env...)
	}
	slices.Sort(words)
	return slices.Compact(words)
}
