package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// layout is the part of a policy that all worktrees share, as resolved paths.
type layout struct {
	userHome string
	// guarded are the user's checkout and the shared .git.
	guarded []string
	// sealed may not be opened for writing by any setting: guarded, phax's state and hidden.
	sealed []string
	hidden []string
	// open are the caches and allowWrite.
	open []string
	// shared are the system's temporary folders, where they hold nothing of value.
	shared []string
	// allowRead and toolchains stay readable in a hidden home folder.
	allowRead, toolchains []string
}

// layouts caches by policy and environment. Resolving once is also what keeps a command
// from widening the next one's sandbox by swapping a folder for a link.
var layouts sync.Map

func (p Policy) layout() *layout {
	s := p.Security
	key := strings.Join(slices.Concat(
		[]string{p.Root, p.GitDir, p.Home}, s.AllowRead, []string{""}, s.AllowWrite, []string{""},
		s.Caches, []string{""}, s.Toolchains, []string{""}, s.Credentials, []string{""}, os.Environ(),
	), "\x00")
	get, _ := layouts.LoadOrStore(key, sync.OnceValue(p.newLayout))
	return get.(func() *layout)()
}

func (p Policy) newLayout() *layout {
	s := p.Security
	home, _ := os.UserHomeDir()
	at := locator{home: home, root: p.Root, goEnv: readGoEnv()}
	l := &layout{
		guarded:    resolveAll([]string{p.Root, p.GitDir}),
		allowRead:  resolveAll(at.expand(s.AllowRead)),
		toolchains: resolveAll(at.follow(s.Toolchains)),
	}
	if home != "" {
		l.userHome = resolve(home)
	}
	allowWrite := resolveAll(at.expand(s.AllowWrite))
	// Allowing a folder above a store, such as "~", does not uncover the store.
	l.hidden = slices.DeleteFunc(resolveAll(at.follow(s.Credentials)), func(store string) bool {
		return slices.Contains(l.allowRead, store) || slices.Contains(allowWrite, store)
	})
	l.hidden = append(l.hidden, resolveAll([]string{p.Vault()})...)
	l.sealed = slices.Concat(l.guarded, resolveAll([]string{p.Home}), l.hidden)

	// A variable can move a cache anywhere, also to where a write would later run unconfined.
	precious := resolveAll(append(filepath.SplitList(os.Getenv("PATH")), home))
	for _, cache := range s.Caches {
		places := resolveAll(at.follow([]string{cache}))
		for i, place := range places {
			if holdsAny(place, precious) || withinAny(place, l.sealed) {
				continue
			}
			// The tool could not make its own cache, since the folder above is read-only.
			if i == len(places)-1 && inUse(cache) {
				_ = os.MkdirAll(place, 0o755)
			}
			l.open = append(l.open, place)
		}
	}
	for _, path := range allowWrite {
		if namesFile := strings.Contains(filepath.Base(path)[1:], "."); !namesFile && !withinAny(path, l.sealed) {
			_ = os.MkdirAll(path, 0o755)
		}
	}
	l.open = existing(append(l.open, allowWrite...))
	l.shared = slices.DeleteFunc(existing(resolveAll([]string{"/tmp", "/dev/shm"})), func(dir string) bool {
		return holdsAny(dir, l.sealed) || within(l.userHome, dir)
	})
	return l
}

// writable returns the caches and allowWrite, less what is sealed.
func (l *layout) writable() []string { return around(l.open, l.sealed) }

// readableInHidden returns the allowRead paths that lie in a credential store.
func (l *layout) readableInHidden() []string {
	return slices.DeleteFunc(slices.Clone(l.allowRead), func(path string) bool { return !withinAny(path, l.hidden) })
}
