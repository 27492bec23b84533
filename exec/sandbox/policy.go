// Package sandbox confines the processes that run what an agent wrote.
package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/proc"
)

// Policy is a security profile applied to one worktree. Its paths are absolute.
type Policy struct {
	Security dag.Security
	// Root is the user's checkout and GitDir the shared .git. Neither is ever writable.
	Root, GitDir string
	// Worktree is writable, unless it is the user's checkout.
	Worktree string
	// Home is PHAX_HOME.
	Home string
	// Tmp is the private TMPDIR. The caller makes it.
	Tmp string
}

// Needs is what an agent CLI needs besides what commands get.
type Needs struct {
	Write, Read []string
	// ReadOnly are paths in the Write folders, such as settings and hooks, that can be
	// neither changed nor made.
	ReadOnly []string
	// Domains are host names or addresses, with or without a port.
	Domains []string
}

// Command confines setup, a gate or a command phase. The result is good for one proc.Run.
func (p Policy) Command(spec proc.Spec) (proc.Spec, error) {
	spec.Env = slices.DeleteFunc(slices.Clone(spec.Env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		// What the command sets for itself, as in "API_TOKEN=test go test", is not the user's secret.
		return p.isSecret(name) && os.Getenv(name) == value
	})
	spec = p.withTmp(spec)
	switch p.Security.Mode {
	case dag.Unsafe:
		return spec, nil
	case dag.Secure:
		return p.confine(spec)
	case dag.Isolated:
		return p.isolate(spec, Needs{})
	}
	return spec, fmt.Errorf("unknown security mode %q", p.Security.Mode)
}

// Jail puts a whole agent CLI in the isolated sandbox. It leaves the environment, which
// holds the CLI's login, to the caller. The result is good for one proc.Run.
func (p Policy) Jail(spec proc.Spec, needs Needs) (proc.Spec, error) {
	return p.isolate(p.withTmp(spec), needs)
}

func (p Policy) withTmp(spec proc.Spec) proc.Spec {
	if p.Tmp != "" {
		spec.Env = append(slices.Clip(spec.Env), "TMPDIR="+p.Tmp)
	}
	return spec
}

// Writable returns the folders that commands may write, with links resolved. Single files
// are left out, since one stops Codex's sandbox from starting.
func (p Policy) Writable() []string {
	return slices.DeleteFunc(p.writable(), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.IsDir()
	})
}

func (p Policy) writable() []string {
	l := p.layout()
	return slices.Concat(p.private(), l.writable(), l.shared)
}

// Vault is the folder for files that set up a sandbox or hold a login. No command can read
// or write it, whereas /tmp is open to the gates of every phase. It may not exist yet.
func (p Policy) Vault() string { return filepath.Join(p.Home, "vault") }

// Hidden returns the existing credential stores, with links resolved.
func (p Policy) Hidden() []string { return existing(p.layout().hidden) }

// SecretEnv returns the names of the variables in phax's environment that reach no command.
func (p Policy) SecretEnv() []string {
	var names []string
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); p.isSecret(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (p Policy) isSecret(name string) bool {
	return p.Security.Mode != dag.Unsafe && p.Security.Secret(name)
}

// private returns the folders that belong to this worktree alone.
func (p Policy) private() []string {
	l := p.layout()
	return slices.DeleteFunc(resolveAll([]string{p.Worktree, p.Tmp}), func(dir string) bool {
		return holdsAny(dir, l.guarded)
	})
}
