package eval

import (
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
)

// CheckName holds a run's name from the command line to the rule for a plan's. An error is a diag.List.
func CheckName(name string) error {
	var found diag.List
	source.Schema("plan.cue", "#Plan").Field("name").Complete(tree.String(diag.Pos{File: "command line"}, name), "the run's name", &found)
	return source.Err(found)
}
