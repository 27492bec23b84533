package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/proc"
)

// locator turns the paths of a profile into paths on this machine.
type locator struct {
	home, root string
	// moves are those that the user has made, each with its place.
	moves []move
}

type move struct {
	dag.Move
	to string
}

func newLocator(root string, tools *dag.Toolchains) locator {
	home, _ := os.UserHomeDir()
	l := locator{home: home, root: root}
	env := os.Environ()
	// npm takes its variables in either case.
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "NPM_CONFIG_") {
			env = append(env, strings.ToLower(name)+"="+value)
		}
	}
	l.findMoves(tools.Moves, env)
	// Only now is it known where the files are that can move more.
	l.findMoves(tools.Moves, slices.Concat(l.settingsAsEnv(), env))
	return l
}

func (l *locator) findMoves(known []dag.Move, env []string) {
	l.moves = nil
	for _, m := range known {
		// GOPATH is a list, of which Go writes to the first.
		first, _, _ := strings.Cut(proc.Getenv(env, m.Variable), ":")
		if filepath.IsAbs(first) || strings.HasPrefix(first, "~/") {
			l.moves = append(l.moves, move{m, l.expand(first)})
		}
	}
}

// settingsAsEnv returns what "go env -w" and "npm config set" have stored, as the variables that mean the same.
func (l locator) settingsAsEnv() []string {
	var env []string
	files := []string{"~/.config/go/env", "~/Library/Application Support/go/env", "~/.npmrc", "~/.config/pnpm/rc"}
	for _, file := range files {
		for _, line := range readLines(l.locate(file)) {
			env = append(env, asVariable(line))
		}
	}
	return env
}

// asVariable spells a line of Go's or npm's settings as the variable that means the same.
func asVariable(line string) string {
	key, value, _ := strings.Cut(line, "=")
	key = strings.TrimSpace(key)
	if key != strings.ToUpper(key) {
		key = "npm_config_" + strings.ReplaceAll(key, "-", "_")
	}
	return key + "=" + strings.TrimSpace(value)
}

// expand makes absolute a path that starts with "~" or is relative to the checkout.
func (l locator) expand(path string) string {
	switch {
	case within(path, "~") && l.home == "":
		return ""
	case within(path, "~"):
		return filepath.Join(l.home, path[1:])
	case !filepath.IsAbs(path):
		return filepath.Join(l.root, path)
	}
	return filepath.Clean(path)
}

// locate returns where the user has what is usually at a path.
func (l locator) locate(usual string) string {
	for _, m := range slices.Backward(l.moves) {
		if within(usual, m.Usual) {
			return moved(usual, m.Usual, m.to)
		}
	}
	return l.expand(usual)
}

// short writes a path as a profile would.
func (l locator) short(path string) string {
	if home := resolve(l.home); home != "/" {
		return moved(path, home, "~")
	}
	return path
}
