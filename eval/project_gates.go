package eval

import (
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
)

// Gates returns the gates of a plan that names this gate profile, or none if it is empty.
// An error is a diag.List.
func (p *Project) Gates(profile string) ([]dag.Gate, error) {
	at, c := diag.Pos{File: "--gate-profile"}, newCompiler()
	plan := tree.Struct(at)
	if profile != "" {
		plan.With("gateProfile", tree.String(at, profile))
	}
	return p.gates.choose(plan, c), source.Err(c.found)
}
