package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"phax.dev/phax/exec/host/proc"
)

// private is the folder that holds all that one worktree's sandbox keeps. Commands
// can write only home, tmp, repo and the layers, and an agent's CLI also cli/home.
type private string

func (p private) path(names ...string) string {
	return filepath.Join(append([]string{string(p)}, names...)...)
}

func (p private) home() string    { return p.path("home") }
func (p private) tmp() string     { return p.path("tmp") }
func (p private) repo() string    { return p.path("repo") }
func (p private) gitDir() string  { return p.path("repo", ".git") }
func (p private) cli() string     { return p.path("cli") }
func (p private) cliHome() string { return p.path("cli-home") }

// identity covers what shapes the private folder, and the paths that setup writes into its files.
func identity(p Policy, strength Strength) string {
	if strength == "" {
		return ""
	}
	return digestOf(string(strength), p.Root, fmt.Sprint(p.Security.AllowRead, p.Security.AllowWrite))
}

// prepare makes the folder, anew if it was made for another identity.
func (p private) prepare(identity string) error {
	mark := p.path("identity")
	if last, _ := os.ReadFile(mark); string(last) != identity {
		err := errors.Join(
			proc.RemoveAll(string(p)),
			os.MkdirAll(string(p), 0o700),
			os.WriteFile(mark, []byte(identity), 0o600),
		)
		if err != nil {
			return err
		}
	}
	var err error
	for _, dir := range []string{p.home(), p.tmp(), p.repo()} {
		err = errors.Join(err, os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o755))
	}
	return errors.Join(err, os.Chmod(p.tmp(), 0o777|os.ModeSticky))
}

// emptyTmp empties a box's /tmp, but for the folders in which something is mounted.
func (p private) emptyTmp(l *layout, ofCLIs []string) error {
	mounted := l.paths(readOnly, hidden, scratch, checkout, cache, environment, writable)
	mounted = append(mounted, ofCLIs...)
	for _, link := range l.links {
		mounted = append(mounted, link.path)
	}
	entries, err := os.ReadDir(p.tmp())
	for _, entry := range entries {
		if !holdsAny(filepath.Join(resolve("/tmp"), entry.Name()), mounted) {
			err = errors.Join(err, proc.RemoveAll(filepath.Join(p.tmp(), entry.Name())))
		}
	}
	return err
}

// furnish puts the toolchains' settings into a private home folder.
func (l *layout) furnish(home string, machinesNetwork bool) error {
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, file := range l.settings {
		if !l.isGranted(file.usual) {
			writeIn(root, inHome(file.usual), file.content(machinesNetwork))
		}
	}
	for _, usual := range l.tools.Folders {
		if isFolder(l.locator.expand(usual)) {
			_ = root.MkdirAll(inHome(usual), 0o755) // most tools make it themselves
		}
	}
	for _, name := range l.tools.OutputEnv {
		if os.Getenv(name) != "" {
			_ = root.MkdirAll(outputFolder(name), 0o755) // most tools make it themselves
		}
	}
	if l.policy.Repo == nil || l.isGranted("~/.gitconfig") {
		return nil
	}
	config, err := l.policy.Repo.Config()
	writeIn(root, ".gitconfig", config.Personal())
	return err
}

// isGranted reports whether a grant shows the user's own file.
func (l *layout) isGranted(usual string) bool {
	grants := slices.Concat(l.policy.Security.AllowRead, l.policy.Security.AllowWrite)
	return slices.ContainsFunc(grants, func(entry string) bool {
		granted := l.locator.expand(entry)
		return within(l.locator.locate(usual), granted) && within(granted, l.locator.home)
	})
}

// inHome returns a path that starts with "~/" relative to the home folder.
func inHome(usual string) string { return usual[len("~/"):] }

// writeIn writes a file into a folder that commands can write too. If one has put
// something in the way, the sandbox's tools do without the file until it is made anew.
func writeIn(root *os.Root, name string, content []byte) {
	_ = root.MkdirAll(filepath.Dir(name), 0o755)
	_ = root.RemoveAll(name)
	_ = root.WriteFile(name, content, 0o600)
}
