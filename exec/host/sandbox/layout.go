package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"phax.dev/phax/eval"
	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/sandbox/relay"
)

// layout is a policy worked out for this machine: the part that all worktrees share.
type layout struct {
	policy  Policy
	tools   *dag.Toolchains
	locator locator
	// home is the user's, resolved. It is empty if it is no folder that could be hidden.
	home string
	view
	// env holds the variables that commands get, and withheld names the others.
	env, withheld []string
	settings      []settingsFile
	network       relay.Rules
}

// layouts caches by policy and environment. Resolving once is also what keeps a command
// from widening the next one's sandbox by swapping a folder for a link.
var layouts sync.Map

func (p Policy) layout(ctx context.Context) (*layout, error) {
	p = p.shared()
	build := sync.OnceValues(func() (*layout, error) { return newLayout(context.WithoutCancel(ctx), p) })
	cached, _ := layouts.LoadOrStore(p.digest()+digestOf(os.Environ()...), build)
	return cached.(func() (*layout, error))()
}

func newLayout(ctx context.Context, p Policy) (*layout, error) {
	siblings := make(chan []string, 1)
	tools := eval.Toolchains()
	go func() { siblings <- findSiblings(ctx, p.Repo, tools.SiblingManifests) }()
	l := &layout{policy: p, tools: tools, locator: newLocator(p.Root, tools)}
	if home := resolve(l.locator.home); isFolder(home) && home != "/" && home != "/tmp" && !within(home, p.Root) {
		l.home = home
	}
	l.chooseEnv()
	l.readSettings()
	l.pinPnpmStore()
	l.hideTheUsersOwn()
	l.addLayers()
	l.showToolchains()
	l.addToolFolders(ctx)
	for _, dir := range <-siblings {
		l.showSibling(dir)
	}
	l.layerMissingCaches()
	if err := l.addGrants(ctx); err != nil {
		return nil, err
	}
	l.hideSecrets()
	return l, l.chooseNetwork()
}

func (l *layout) hideTheUsersOwn() {
	temporary := []string{"/tmp", "/var/tmp", "/run", "/dev/shm", os.Getenv("TMPDIR"), os.Getenv("XDG_RUNTIME_DIR")}
	for _, path := range temporary {
		if dir := resolve(path); isFolder(dir) && l.accessTo(dir) == readOnly && filepath.Dir(dir) != dir {
			l.set(place{path: dir, access: scratch})
		}
	}
	if l.home != "" {
		l.set(place{path: l.home, access: hidden})
	}
	l.set(place{path: l.policy.Root, access: checkout})
	for _, dir := range l.sealed() {
		if !within(dir, l.policy.Root) {
			l.set(place{path: dir, access: hidden})
		}
	}
	l.reach(l.locator.home)
}

// sealed returns the folders that no grant opens.
func (l *layout) sealed() []string {
	dirs := []string{resolve(l.policy.State)}
	if l.policy.Repo != nil {
		dirs = append(dirs, resolve(l.policy.Repo.Common))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" || within(l.home, dir) })
}

// isTooWide reports whether showing a folder, because a variable names it, would undo the hiding.
func (l *layout) isTooWide(dir string) bool {
	return dir == "" || withinAny(dir, l.sealed()) || holdsAny(dir, l.paths(hidden, scratch, checkout)) ||
		within(l.home, dir) || within(l.policy.Root, dir)
}

// show makes a path outside the checkout readable. usual is where programs look for it in the home folder.
func (l *layout) show(path, usual string) {
	target := l.reach(path)
	if l.isTooWide(target) || within(target, l.policy.Root) {
		return
	}
	if usual != "" || !l.accessTo(target).showsOriginal() {
		if a := l.accessTo(target); a != cache && a != environment {
			l.set(place{path: target, access: readOnly, usual: usual})
		}
	}
}

// layer gives a folder outside the checkout a private layer.
func (l *layout) layer(path string, kind access, usual string) {
	target := l.reach(path)
	covered := l.accessTo(target) == cache || l.accessTo(target) == environment
	if isFolder(target) && !l.isTooWide(target) && !within(target, l.policy.Root) && !covered {
		l.set(place{path: target, access: kind, usual: usual})
	}
}

func (l *layout) addLayers() {
	for _, name := range l.tools.EnvironmentEnv {
		l.layer(os.Getenv(name), environment, "")
	}
	for _, usual := range l.tools.Caches {
		l.layer(l.locator.locate(usual), cache, usual)
	}
	// A tool that was moved out of the home folder writes locks and logs beside its caches.
	for _, m := range l.locator.moves {
		isInstallation := slices.Contains(l.tools.Installations, m.Usual)
		if l.passes(m.Variable) && !isInstallation && l.accessTo(resolve(m.to)) == readOnly {
			_ = os.MkdirAll(m.to, 0o755) // if it cannot be made, the tool says so
			l.layer(m.to, environment, "")
		}
	}
}

func (l *layout) showToolchains() {
	for _, usual := range l.tools.Installations {
		l.show(l.locator.locate(usual), usual)
	}
	l.showPrograms()
	for _, entry := range l.env {
		name, value, _ := strings.Cut(entry, "=")
		if l.tools.Env.Match(name) && !l.isMove(name) && !slices.Contains(l.tools.OutputEnv, name) {
			for _, path := range filepath.SplitList(value) {
				l.show(path, "")
			}
		}
	}
	for _, file := range l.settings {
		for _, certificate := range file.certificates {
			l.show(l.locator.expand(certificate), "")
		}
	}
	if l.policy.Repo != nil {
		for _, dir := range l.policy.Repo.Alternates() {
			l.show(dir, "")
		}
	}
}

// layerMissingCaches lets a tool make its first cache where the folder above is read-only.
func (l *layout) layerMissingCaches() {
	for _, usual := range l.tools.Caches {
		path := l.locator.locate(usual)
		holder := l.at(resolve(path))
		switch {
		case holder.access != readOnly:
		case holder.path != "/":
			holder.access = environment
			l.set(holder)
		case path != l.locator.expand(usual):
			_ = os.MkdirAll(path, 0o755) // if it cannot be made, the tool says so
			l.layer(path, cache, usual)
		}
	}
}
