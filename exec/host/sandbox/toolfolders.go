package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
)

// addToolFolders shows the ignored folders of the checkout that PATH or an active environment names, such as .venv.
func (l *layout) addToolFolders(ctx context.Context) {
	named := filepath.SplitList(os.Getenv("PATH"))
	for _, name := range l.tools.EnvironmentEnv {
		named = append(named, os.Getenv(name))
	}
	for _, path := range named {
		if !strings.HasPrefix(path, "/") || slices.Contains(systemFolders, path) {
			continue
		}
		path = resolve(path)
		if l.accessTo(path) != checkout || !isFolder(path) {
			continue
		}
		if dir := l.outermostIgnored(ctx, path); dir != "" && !l.setupMakes(dir) && !holdsAny(dir, l.sealed()) {
			l.set(place{path: dir, access: environment})
			// A virtual environment links to the Python that made it.
			l.showProgram(filepath.Join(dir, "bin", "python"))
		}
	}
}

// outermostIgnored returns the first folder on the way to a path in the checkout that git ignores, or "".
func (l *layout) outermostIgnored(ctx context.Context, path string) string {
	if path == l.policy.Root {
		return ""
	}
	if outer := l.outermostIgnored(ctx, filepath.Dir(path)); outer != "" || !l.isIgnored(ctx, path) {
		return outer
	}
	return path
}

// isIgnored reports whether a path in the checkout is one of which git tracks nothing, and would add nothing.
func (l *layout) isIgnored(ctx context.Context, path string) bool {
	repo := l.policy.Repo
	if repo == nil || path == l.policy.Root {
		return false
	}
	relative := strings.TrimPrefix(path, l.policy.Root+"/")
	if tracked, err := repo.Read("HEAD:" + relative); err != nil || tracked.ID != "" {
		return false
	}
	// Some folders ignore all that they hold, by a file of their own.
	if isFolder(path) {
		relative += "/any-file"
	}
	_, err := repo.Run(ctx, "check-ignore", "-q", "--no-index", "--", "./"+relative)
	return err == nil
}

// setupMakes reports whether a setup command names a folder for itself, or runs a program that makes it.
func (l *layout) setupMakes(dir string) bool {
	words := []string{strings.TrimPrefix(dir, l.policy.Root+"/")}
	for _, maker := range l.tools.Makers {
		if maker.Folder == filepath.Base(dir) {
			words = append(words, maker.Programs...)
		}
	}
	return slices.ContainsFunc(l.policy.Setup, func(c dag.Command) bool {
		// The words of a script for sh -c count too.
		said := strings.Fields(strings.Join(c.Argv, " "))
		return slices.ContainsFunc(said, func(word string) bool { return slices.Contains(words, filepath.Clean(word)) })
	})
}

// hasOwn reports whether the worktree has something of its own, or a link on the way,
// where a place in the checkout would go.
func hasOwn(worktreePath string) bool {
	if resolve(worktreePath) != worktreePath {
		return true
	}
	info, err := os.Lstat(worktreePath)
	if err != nil {
		return !os.IsNotExist(err)
	}
	if info.IsDir() {
		entries, _ := os.ReadDir(worktreePath)
		return len(entries) > 0
	}
	return info.Size() > 0 || !info.Mode().IsRegular()
}
