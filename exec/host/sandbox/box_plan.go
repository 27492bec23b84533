package sandbox

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/exec/host/sandbox/keeper"
	"phax.dev/phax/exec/host/sandbox/relay"
	"phax.dev/phax/exec/repo/git"
)

// plan renders a view as the mounts of a room, which has the folder home as its home.
func (b *box) plan(v view, home string, network *relay.Rules) keeper.Plan {
	v = v.clone()
	mounts := b.gitMounts()
	if b.layout.home == "" {
		mounts = append(mounts, keeper.Mount{Kind: keeper.Writable, Source: home, Target: boxHome})
	}
	for _, name := range []string{"resolv.conf", "hosts"} {
		// On the machine's network, its own file may lead into /run.
		if own := v.reach("/etc/" + name); own != "" && network != nil {
			mounts = append(mounts, b.ownFile(name, own))
		} else if own != "" && !v.accessTo(own).showsOriginal() {
			v.set(place{path: own, access: readOnly})
		}
	}
	for _, file := range b.layout.settings {
		actual := resolve(b.layout.locator.locate(file.usual))
		isElsewhere := actual != moved(file.usual, "~", b.home()) && b.layout.isMoved(file.usual)
		if isElsewhere && !b.layout.isGranted(file.usual) {
			mounts = append(mounts, b.ownFile(digestOf(file.usual), actual))
		}
	}
	v.hide(b.policy.Private)
	// A socket takes connections even where it is mounted read-only.
	for _, socket := range listeningSockets() {
		if v.accessTo(socket) != writable {
			v.hide(socket)
		}
	}
	for _, p := range v.places {
		mounts = append(mounts, b.mountOf(p, home))
	}
	for _, l := range v.links {
		isAtLink := func(p place) bool { return p.path == l.path }
		if !v.accessTo(l.path).showsOriginal() && !slices.ContainsFunc(v.places, isAtLink) {
			mounts = append(mounts, keeper.Mount{Kind: keeper.Link, Source: l.text, Target: l.path})
		}
	}
	slices.SortStableFunc(mounts, func(a, b keeper.Mount) int { return cmp.Compare(a.Target, b.Target) })
	return keeper.Plan{Mounts: mounts, Network: network}
}

// ownFile mounts one of the files of writeOwnFiles over target.
func (b *box) ownFile(name, target string) keeper.Mount {
	return keeper.Mount{Kind: keeper.ReadOnly, Source: b.private.path("own", name), Target: target}
}

func (b *box) mountOf(p place, home string) keeper.Mount {
	m := keeper.Mount{Kind: keeper.Writable, Source: p.path, Target: p.path}
	switch {
	case p.access == readOnly:
		m.Kind = keeper.ReadOnly
	case p.access == cache || p.access == environment:
		m.Source = b.layerOf(p).Merged()
	case p.access == checkout:
		m.Source = b.policy.Worktree
		if !b.policy.writesWorktree() {
			m.Kind = keeper.ReadOnly
		}
	case p.access == hidden && p.path == b.layout.home:
		m.Source = home
	case p.access == scratch && p.path == resolve("/tmp"):
		m.Source = b.private.tmp()
	case p.access != writable:
		m.Kind = keeper.Mask
	}
	return m
}

// gitMounts put the private repository where the worktree has its .git.
func (b *box) gitMounts() []keeper.Mount {
	dotGit, err := os.Lstat(filepath.Join(b.policy.Worktree, ".git"))
	if b.policy.Repo == nil || err != nil {
		return nil
	}
	_ = b.linkGitFile() // without it, only the type in a listing is wrong
	// Only a link can take the place of a file and still be a folder to programs.
	entry := b.ownFile("git", filepath.Join(b.policy.Root, ".git"))
	if dotGit.IsDir() {
		entry.Source = b.private.gitDir()
		_ = os.Mkdir(entry.Source, 0o755) // it is there already
	}
	mounts := []keeper.Mount{entry, {Kind: keeper.Writable, Source: b.private.repo(), Target: boxRepo}}
	for _, name := range git.Shared() {
		source := resolve(filepath.Join(b.policy.Repo.Common, name))
		target := filepath.Join(boxCommon, name)
		mounts = append(mounts, keeper.Mount{Kind: keeper.ReadOnly, Source: source, Target: target})
	}
	return mounts
}

// listeningSockets returns the paths of the machine's Unix sockets.
func listeningSockets() []string {
	var paths []string
	for _, line := range readLines("/proc/net/unix") {
		// The path is the last column, and the only one with a slash.
		if i := strings.Index(line, " /"); i >= 0 && !slices.Contains(paths, line[i+1:]) {
			paths = append(paths, line[i+1:])
		}
	}
	for i, path := range paths {
		paths[i] = resolve(path)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !isSocket(path) })
}

func describePlan(plan keeper.Plan) string {
	text, _ := json.Marshal(plan)
	return string(text)
}
