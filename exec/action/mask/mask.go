// Package mask makes the maskers that hide the secrets of a project in what leaves a run.
package mask

import (
	"path/filepath"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// ForRun is for what is shown of a run. It knows the secrets of the environment, the copied files and the commands.
func ForRun(e *engine.Engine, spec *state.Spec) *secret.Masker {
	files, _ := e.Runner.Copies(spec.Config.Copy)
	return e.Runner.Masker(files, work.Assignments(spec.Plan, spec.Config)...)
}

// ForPush is for searching commits. These may hold phax.cue and the plan, so what those spell out does not count.
func ForPush(e *engine.Engine, plan dag.Plan, config dag.Config) *secret.Masker {
	files, _ := e.Runner.Copies(config.Copy)
	return e.Runner.Masker(files, e.Runner.PrivateAssignments(plan, config)...)
}

// CopiedPaths returns the paths of the files that the globs of a config's copy name.
func CopiedPaths(e *engine.Engine, globs []string) []string {
	files, _ := e.Runner.Copies(globs)
	for i, file := range files {
		files[i] = filepath.Join(e.Repo.Root, file)
	}
	return files
}
