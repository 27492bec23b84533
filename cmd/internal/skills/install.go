package skills

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/fault"
)

// Destination says where skills go, in the words of the command's flags.
type Destination struct {
	// Target is claude, or any other agent. Scope is project or user.
	Target, Scope string
}

// Install writes every skill, and returns the paths of those that it has written.
// Without force, it writes none if one has been edited.
func Install(to Destination, force bool) (installed []string, err error) {
	dir, err := to.dir()
	if err != nil {
		return nil, err
	}
	pathOf := func(s skill) string { return filepath.Join(dir, "skills", s.name, "SKILL.md") }
	for _, s := range all() {
		old, err := os.ReadFile(pathOf(s))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err == nil && !force && !unedited(string(old)) {
			const edited = "%s has been edited, or is not from this phax; nothing was installed"
			return nil, fault.New(fault.Invalid, edited, diag.Short(pathOf(s))).
				Then("phax skills install --target %s --scope %s --force", to.Target, to.Scope)
		}
	}
	for _, s := range all() {
		if err := os.MkdirAll(filepath.Dir(pathOf(s)), 0o755); err != nil {
			return installed, err
		}
		if err := renameio.WriteFile(pathOf(s), []byte(sealed(s.text)), 0o644); err != nil {
			return installed, err
		}
		installed = append(installed, pathOf(s))
	}
	return installed, nil
}

func (to Destination) dir() (string, error) {
	name := ".agents"
	if to.Target == "claude" {
		name = ".claude"
	}
	if to.Scope == "project" {
		return filepath.Join(eval.Root("."), name), nil
	}
	if moved := os.Getenv("CLAUDE_CONFIG_DIR"); moved != "" && to.Target == "claude" {
		return moved, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, name), err
}
