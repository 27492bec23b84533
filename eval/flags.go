package eval

import (
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/source"
	"phax.dev/phax/eval/tree"
)

// CheckName holds a run's name from the command line to the rule for a plan's. An error is a diag.List.
func CheckName(name string) error {
	var found diag.List
	given := tree.String(diag.Pos{File: "command line"}, name)
	source.Schema("plan.cue", "#Plan").Field("name").Complete(given, "the run's name", &found)
	return source.Err(found)
}

// CheckExecutor holds the value of --executor, if any, to the rule for the configuration's. An error is a diag.List.
func CheckExecutor(kind string) error {
	if kind == "" {
		return nil
	}
	var found diag.List
	source.Schema("config.cue", "#Config").Complete(Overrides{Executor: kind}.layer(), "the flags", &found)
	return source.Err(found)
}
