package sandbox

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/host/sandbox/keeper"
	"phax.dev/phax/exec/host/sandbox/relay"
)

// What a box has of phax's own.
const (
	boxRepo   = "/run/phax/repo"
	boxCommon = "/run/phax/shared"
	// boxHome serves a user whose own home folder cannot be replaced.
	boxHome = "/run/phax/home"
)

// box renders a layout as namespaces.
type box struct {
	policy  Policy
	layout  *layout
	private private
	// view is the layout's, less the places for which the worktree has something of its own.
	view     view
	keeper   *keeper.Keeper
	commands keeper.Room
	// cliRooms holds the rooms of agents' CLIs, by a digest of their plan.
	cliRooms map[string]keeper.Room
	// anchors are the files on which the mounts rest. Replacing one undoes its mount.
	anchors map[string]os.FileInfo
}

func newBox(p Policy, l *layout) (*box, error) {
	b := &box{policy: p, layout: l, private: private(p.Private), view: l.clone(), cliRooms: map[string]keeper.Room{}}
	if err := b.private.prepare(identity(p, Box)); err != nil {
		return nil, err
	}
	if err := b.placeInWorktree(&b.view); err != nil {
		return nil, err
	}
	var err error
	b.keeper, err = keeper.Start(b.layers())
	if err != nil {
		return nil, err
	}
	err = errors.Join(l.furnish(b.private.home(), b.network() == nil), b.writeOwnFiles())
	if err == nil {
		b.commands, err = b.keeper.Open(b.plan(b.view, b.private.home(), b.network()))
	}
	if err != nil {
		b.close()
		return nil, err
	}
	b.anchor(p.Worktree, filepath.Join(p.Worktree, ".git"), b.private.home(), b.private.tmp(), b.private.repo())
	return b, nil
}

func (b *box) strength() Strength     { return Box }
func (b *box) dir() string            { return b.policy.Root }
func (b *box) commonAt() string       { return boxCommon }
func (b *box) refusedHosts() []string { return b.commands.Refused() }

func (b *box) close() {
	b.keeper.Close()
	b.restoreGitFile()
}

// home is the path of the home folder in the box.
func (b *box) home() string { return cmp.Or(b.layout.home, boxHome) }

// network is nil for the machine's own.
func (b *box) network() *relay.Rules {
	if b.policy.Security.Network.Profile == dag.Open {
		return nil
	}
	return &b.layout.network
}

// placeInWorktree makes room in the worktree for the view's places in the checkout, or drops them.
func (b *box) placeInWorktree(v *view) (err error) {
	v.places = slices.DeleteFunc(v.places, func(p place) bool {
		if p.path == b.policy.Root || !within(p.path, b.policy.Root) || b.policy.Worktree == b.policy.Root {
			return false
		}
		stub := moved(p.path, b.policy.Root, b.policy.Worktree)
		if hasOwn(stub) {
			return true
		}
		if isFolder(p.path) {
			err = errors.Join(err, os.MkdirAll(stub, 0o755))
		} else {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(stub), 0o755), os.WriteFile(stub, nil, 0o644))
		}
		b.anchor(stub)
		return false
	})
	return err
}

func (b *box) anchor(paths ...string) {
	if b.anchors == nil {
		b.anchors = map[string]os.FileInfo{}
	}
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil {
			b.anchors[path] = info
		}
	}
}

func (b *box) intact() bool {
	for path, then := range b.anchors {
		// A file that is made anew may get the inode number of the old one, so its time is compared too.
		now, err := os.Lstat(path)
		if err != nil || !os.SameFile(then, now) || !now.IsDir() && !now.ModTime().Equal(then.ModTime()) {
			return false
		}
	}
	return b.keeper.Alive()
}

func (b *box) layerOf(p place) keeper.Layer {
	return keeper.Layer{Lower: p.path, Dir: b.private.path("layers", digestOf(p.path)), Dispensable: p.access == cache}
}

func (b *box) layers() []keeper.Layer {
	var layers []keeper.Layer
	for _, p := range b.view.places {
		if p.access == cache || p.access == environment {
			layers = append(layers, b.layerOf(p))
		}
	}
	return layers
}

func (b *box) enter(who purpose) (visit, error) {
	l := b.layout
	env := slices.Clone(l.env)
	// The settings files have lost these, and a cache has to be where it is mounted.
	for _, m := range l.locator.moves {
		if l.passes(m.Variable) && os.Getenv(m.Variable) == "" {
			env = append(env, m.Variable+"="+m.to)
		}
	}
	home := l.locator.home
	if l.home == "" {
		home = boxHome
	}
	store := moved(l.locator.locate(pnpmStore), l.locator.home, home)
	v := visit{start: b.commands.Start, tmp: "/tmp"}
	v.env = append(l.commandEnv(env, home, store, b.network() == nil), "TMPDIR="+v.tmp)
	if who == forProject || !b.policy.cutsOffAgent() {
		return v, nil
	}
	v.leave = func() error { return b.commands.Suspend(false) }
	return v, b.commands.Suspend(true)
}

const pnpmStore = "~/.local/share/pnpm/store"

func (b *box) enterCLI(needs Needs, cli *cliLayout, commands visit) (visit, error) {
	v := cli.clone()
	if err := b.placeInWorktree(&v); err != nil {
		return visit{}, err
	}
	// Only what the commands' room has layered can be shown so.
	v.places = slices.DeleteFunc(v.places, func(p place) bool {
		return (p.access == cache || p.access == environment) && !slices.Contains(b.view.places, p)
	})
	plan := b.plan(v, b.private.cliHome(), cli.network)
	key := digestOf(describePlan(plan))
	room, isOpen := b.cliRooms[key]
	if !isOpen {
		var err error
		room, err = b.keeper.Open(plan)
		if err != nil {
			return visit{}, err
		}
		b.cliRooms[key] = room
		// Commands share the room's /tmp, and to remove a mount point there takes the mount away.
		for _, p := range cli.own {
			if tmp := resolve("/tmp"); within(p.path, tmp) && !isFolder(p.path) {
				b.anchor(moved(p.path, tmp, b.private.tmp()))
			}
		}
	}
	commands.start = room.Start
	commands.env = cli.env(needs, commands.env, b.policy.Root)
	return commands, nil
}

// writeOwnFiles writes what the box mounts over single files of the machine's.
func (b *box) writeOwnFiles() error {
	dir := b.private.path("own")
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o755)); err != nil {
		return err
	}
	err := errors.Join(
		os.Symlink(boxRepo+"/.git", filepath.Join(dir, "git")),
		os.WriteFile(filepath.Join(dir, "resolv.conf"), []byte("nameserver "+relay.NameServer.String()+"\n"), 0o644),
		os.WriteFile(filepath.Join(dir, "hosts"), b.hostsFile(), 0o644),
	)
	for _, file := range b.layout.settings {
		content := file.content(b.network() == nil)
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, digestOf(file.usual)), content, 0o644))
	}
	return err
}

// hostsFile keeps the machine's names for its loopback. Any other would lead past the relay, to nowhere.
func (b *box) hostsFile() []byte {
	name, _ := os.Hostname()
	local := []string{"localhost", name}
	for _, line := range readLines("/etc/hosts") {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 1 && strings.HasPrefix(words[0], "127.") {
			local = append(local, words[1:]...)
		}
	}
	text := ""
	for i, name := range local {
		if i == 0 || slices.Index(local, name) == i && len(b.layout.network.PortsOf(name)) == 0 {
			text += "127.0.0.1 " + name + "\n"
		}
	}
	return []byte(text + "::1 localhost ip6-localhost ip6-loopback\n")
}
