package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// editableSources returns the worktree's counterparts of the folders from which the active Python
// environment imports the project. An editable install names them in the checkout, which a fence hides.
func (f *fence) editableSources() []string {
	var sources []string
	for _, name := range f.layout.tools.EnvironmentEnv {
		prefix := os.Getenv(name)
		if prefix == "" {
			continue
		}
		for _, dir := range slices.Concat(f.pathsIn(prefix, "*.pth"), parents(f.pathsIn(prefix, "__editable__*.py"))) {
			if source := f.toWorktree(dir); source != dir && !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
	}
	return sources
}

// pathsIn returns the paths into the checkout that an environment's files of some names hold.
func (f *fence) pathsIn(prefix, glob string) []string {
	inCheckout := regexp.MustCompile(regexp.QuoteMeta(f.policy.Root) + `[^'"\r\n]*`)
	files, _ := fs.Glob(os.DirFS(prefix), "lib/python*/site-packages/"+glob)
	var paths []string
	for _, file := range files {
		text, _ := os.ReadFile(filepath.Join(prefix, file))
		paths = append(paths, inCheckout.FindAllString(string(text), -1)...)
	}
	return paths
}

// parents returns the folders above packages, which is where they are imported from.
func parents(packages []string) []string {
	dirs := make([]string, len(packages))
	for i, dir := range packages {
		dirs[i] = filepath.Dir(dir)
	}
	return dirs
}
