// Package mask makes the maskers that hide the secrets of a project in what leaves a run.
package mask

import (
	"path/filepath"

	"phax.dev/phax/exec/engine"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// ForFiles knows the secrets of the environment, of the files that copy names, and of the given VAR=x words.
func ForFiles(e *engine.Engine, copied []string, assignments ...string) *secret.Masker {
	files, _ := e.Runner.Copies(copied)
	return e.Runner.Masker(files, assignments...)
}

// ForRun is for what is shown of a run. It is not for searching commits, which may hold the commands themselves.
func ForRun(e *engine.Engine, spec *state.Spec) *secret.Masker {
	return ForFiles(e, spec.Config.Copy, work.Assignments(spec.Plan, spec.Config)...)
}

// CopiedPaths returns the paths of the files that the globs of a config's copy name.
func CopiedPaths(e *engine.Engine, globs []string) []string {
	files, _ := e.Runner.Copies(globs)
	for i, file := range files {
		files[i] = filepath.Join(e.Repo.Root, file)
	}
	return files
}
