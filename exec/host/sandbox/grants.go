package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/exec/fault"
)

func (l *layout) addGrants(ctx context.Context) error {
	s := l.policy.Security
	for _, entry := range s.AllowRead {
		if err := l.grant(ctx, "allowRead", entry, readOnly); err != nil {
			return err
		}
	}
	for _, entry := range s.AllowWrite {
		if err := l.grant(ctx, "allowWrite", entry, writable); err != nil {
			return err
		}
	}
	return nil
}

func (l *layout) grant(ctx context.Context, setting, entry string, kind access) error {
	path := l.locator.expand(entry)
	target := resolve(path)
	if withinAny(target, l.sealed()) || target == "/" && kind == writable {
		const why = "the repository's .git and phax's state stay closed to commands"
		return fault.New(fault.Preflight, "security.filesystem.%s names %s, but %s", setting, entry, why).
			Then("remove it from security.filesystem.%s", setting)
	}
	if within(target, l.policy.Root) {
		// What git tracks is in the worktree, and all of that is writable.
		if kind == readOnly && exists(target) && l.isIgnored(ctx, target) {
			l.set(place{path: target, access: readOnly})
		}
		return nil
	}
	if namesFile := strings.Contains(filepath.Base(target)[1:], "."); kind == writable && !namesFile {
		_ = os.MkdirAll(target, 0o755) // it may be a socket, or a file with no ending
	}
	alreadyReadable := kind == readOnly && l.accessTo(target) == writable
	granted := place{path: target, access: kind, usual: l.locator.short(path)}
	switch {
	case l.reach(path) == "" || alreadyReadable || target == "/":
	case kind == writable:
		l.open(granted)
	default:
		l.set(granted)
	}
	return nil
}

// hideSecrets hides the credential stores that lie in what is shown, unless a grant names the very store.
func (l *layout) hideSecrets() {
	var granted []string
	for _, entry := range slices.Concat(l.policy.Security.AllowRead, l.policy.Security.AllowWrite) {
		granted = append(granted, resolve(l.locator.expand(entry)))
	}
	opened := slices.DeleteFunc(slices.Clone(l.tools.Credentials), func(usual string) bool {
		return !slices.Contains(granted, resolve(l.locator.locate(usual)))
	})
	for _, usual := range slices.Concat(l.tools.Credentials, l.policy.Security.Logins) {
		for _, store := range []string{l.locator.expand(usual), l.locator.locate(usual)} {
			if exists(store) && !withinAny(usual, opened) {
				l.hide(resolve(store))
			}
		}
	}
}
