// Package scaffold writes phax's files into a repository: the first ones, worked out
// from what it holds, and the schemas for editors.
package scaffold

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Toolchain is a kind of project found at the root of the repository.
type Toolchain struct {
	Name string
	// Ignore lists what its commands leave in a worktree.
	Ignore []string

	// preset is its name in phax.dev/presets, and the two flags say which parts of that apply.
	preset                      string
	presetCommands, presetGates bool
	// These hold for what the preset does not cover.
	setup, gates []string
}

// detect returns the toolchains of the repository.
func detect(root fs.FS) []Toolchain {
	var found []Toolchain
	detectors := []func(folder) (Toolchain, bool){
		detectGo, detectNode, detectPython, detectRust, detectGradle, detectMaven,
	}
	for _, detector := range detectors {
		if t, ok := detector(folder{root}); ok {
			found = append(found, t)
		}
	}
	// A Makefile beside a toolchain mostly runs the same checks again.
	if t, ok := detectMake(folder{root}); ok && !slices.ContainsFunc(found, Toolchain.hasGates) {
		found = append(found, t)
	}
	return found
}

func (t Toolchain) hasGates() bool { return t.presetGates || len(t.gates) > 0 }

// fromPreset returns a toolchain to which all of its preset applies.
func fromPreset(name, preset string, ignore ...string) Toolchain {
	return Toolchain{Name: name, Ignore: ignore, preset: preset, presetCommands: true, presetGates: true}
}

type folder struct{ fs.FS }

// has reports whether a file matches one of the globs.
func (f folder) has(globs ...string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matches, _ := fs.Glob(f.FS, glob)
		return len(matches) > 0
	})
}

// text joins the files that match the globs.
func (f folder) text(globs ...string) string {
	var all strings.Builder
	for _, glob := range globs {
		matches, _ := fs.Glob(f.FS, glob)
		for _, name := range matches {
			content, _ := fs.ReadFile(f.FS, name)
			all.WriteString(strings.TrimPrefix(string(content), "\ufeff") + "\n")
		}
	}
	return all.String()
}

func detectGo(f folder) (Toolchain, bool) {
	if !f.has("go.mod") && f.has("go.work") {
		return Toolchain{Name: "Go", gates: []string{"go vet work", "go test work"}}, true
	}
	return fromPreset("Go", "go"), f.has("go.mod")
}

func detectRust(f folder) (Toolchain, bool) {
	t := fromPreset("Rust", "rust", "target/")
	if strings.Contains(f.text("Cargo.toml"), "[workspace]") {
		t.presetGates = false
		t.gates = []string{"cargo test --workspace"}
	}
	return t, f.has("Cargo.toml")
}

func detectNode(f folder) (Toolchain, bool) {
	manifest := gjson.Parse(f.text("package.json"))
	manager, _, _ := strings.Cut(manifest.Get("packageManager").String(), "@")
	switch {
	case manager == "pnpm" || f.has("pnpm-lock.yaml"):
		manager = "pnpm"
	case manager == "yarn" || f.has("yarn.lock"):
		manager = "yarn"
	case manager == "bun" || f.has("bun.lock", "bun.lockb"):
		manager = "bun"
	default:
		manager = "npm"
	}
	t := fromPreset("Node ("+manager+")", manager, "node_modules/")
	if manager == "npm" && !f.has("package-lock.json", "npm-shrinkwrap.json") {
		t.presetCommands = false
		t.setup = []string{"npm install --no-package-lock"}
	}
	scripts := manifest.Get("scripts").Map()
	for _, name := range []string{"lint", "typecheck", "type-check", "build"} {
		if scripts[name].Exists() {
			t.gates = append(t.gates, manager+" run "+name)
		}
	}
	// npm init writes a test script that only fails.
	t.presetGates = scripts["test"].Exists() && !strings.Contains(scripts["test"].String(), "no test specified")
	return t, f.has("package.json")
}

func detectMake(f folder) (Toolchain, bool) {
	makefile := f.text("GNUmakefile", "Makefile", "makefile")
	has := func(target string) bool {
		return regexp.MustCompile(`(?m)^([\w.-]+ +)*` + target + `( [^:=\n]*)?:($|[^=])`).MatchString(makefile)
	}
	t := Toolchain{Name: "Make", preset: "make", presetGates: has("test")}
	for _, target := range []string{"lint", "check"} {
		if has(target) {
			t.gates = append(t.gates, "make "+target)
		}
	}
	return t, makefile != ""
}

// hookCommand returns a command that runs the repository's pre-commit hook in a worktree, or "".
// installed says whether git has one to run.
func hookCommand(root fs.FS, installed bool) string {
	f := folder{root}
	switch {
	case f.has(".husky/pre-commit"):
		return "npm exec -- sh -e .husky/pre-commit"
	case f.has(".pre-commit-config.yaml"):
		return "pre-commit run --all-files"
	case installed:
		return "git hook run pre-commit"
	}
	return ""
}
