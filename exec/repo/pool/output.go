package pool

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// These names tell what tools make from what somebody wrote. A name that is missing costs only a needless ref.
var (
	// toolFolders never hold a project's source.
	toolFolders = strings.Fields(`node_modules bower_components .pnpm-store .yarn .npm .next .nuxt .svelte-kit
		.astro .angular .turbo .nx .vite .parcel-cache .nyc_output .cache __pycache__ .venv .tox .nox .eggs
		.pytest_cache .mypy_cache .ruff_cache .hypothesis htmlcov .gradle .bundle .terraform .dart_tool
		.build _build .zig-cache zig-out .stack-work dist-newstyle CMakeFiles Pods DerivedData .git`)
	// outputFolders hold output at the top of a project. Deeper down, as in src/build, they may well be source.
	outputFolders = strings.Fields(`build dist out target bin obj coverage vendor deps tmp log logs
		test-results playwright-report`)
	// projectFiles are globs of the files that mark the top of a project.
	projectFiles = strings.Fields(`package.json Cargo.toml go.mod pom.xml build.gradle* pyproject.toml setup.py
		Gemfile composer.json mix.exs CMakeLists.txt Makefile *.csproj`)
	// folderMarks are files by which a tool marks a folder as its own.
	folderMarks = strings.Fields(`CACHEDIR.TAG pyvenv.cfg CMakeCache.txt`)
	// outputFiles are globs of names.
	outputFiles = strings.Fields(`*.o *.a *.so *.dylib *.d *.class *.jar *.pyc *.pyo *.egg-info *.test *.exe *.map
		*.min.js *.min.css *.tsbuildinfo *.log *.out *.prof *.cov *.lcov *.profraw *.gcda *.gcno *.cache *.tmp *.pid
		*.swp .coverage .coverage.* coverage.xml coverage.json coverage.txt coverage.html lcov.info junit*.xml
		.eslintcache .DS_Store`)
)

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matches, _ := path.Match(glob, name)
		return matches
	})
}

// outputs tells what is plainly build output in one worktree.
type outputs struct {
	root string
	// folders are the verdicts so far.
	folders map[string]bool
}

func (s *Slot) outputs() outputs { return outputs{root: s.Path, folders: map[string]bool{".": false}} }

func (o outputs) hasFile(p string) bool {
	return o.hasFolder(path.Dir(p)) || matchesAny(outputFiles, path.Base(p))
}

func (o outputs) hasFolder(dir string) bool {
	if verdict, known := o.folders[dir]; known {
		return verdict
	}
	name, parent := path.Base(dir), path.Dir(dir)
	o.folders[dir] = o.hasFolder(parent) ||
		slices.Contains(toolFolders, name) || strings.HasSuffix(name, ".egg-info") ||
		slices.Contains(outputFolders, name) && (parent == "." || o.holdsAny(parent, projectFiles)) ||
		o.holdsAny(dir, folderMarks)
	return o.folders[dir]
}

func (o outputs) holdsAny(dir string, globs []string) bool {
	entries, _ := os.ReadDir(filepath.Join(o.root, dir))
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return matchesAny(globs, e.Name()) })
}

// isText reports whether path is a plain file of text, and of a size that somebody could have written.
func isText(path string) bool {
	const largestSource = 1 << 20
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestSource {
		return false
	}
	content, err := os.ReadFile(path)
	return err == nil && !bytes.Contains(content, []byte{0})
}
