package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox/usher"
	"phax.dev/phax/exec/repo/git"
)

// fence renders a layout as rules that deny. Every file stays where it is, so variables
// have to say where the worktree, the home folder and the caches are.
type fence struct {
	policy  Policy
	layout  *layout
	private private
}

// rules are what a fence's mechanism enforces.
type rules struct {
	// view has only hidden, readOnly, scratch and writable places. Files can be written in a
	// scratch place, but the sockets that other programs keep there cannot be used.
	view
	// offline denies connections, but to the ports in local.
	offline bool
	local   []int
}

func newFence(p Policy, l *layout) (*fence, error) {
	if p.Security.Mode == dag.Isolated {
		const needsBox = "isolated mode needs the box, which this machine cannot make: %v"
		return nil, fault.New(fault.Preflight, needsBox, noBox.Load()).
			Then("%s; or run with --security secure", toGetTheBox())
	}
	if err := checkFence(p.cutsOffAgent()); err != nil {
		return nil, err
	}
	f := &fence{policy: p, layout: l, private: private(p.Private)}
	if err := f.private.prepare(identity(p, Fence)); err != nil {
		return nil, err
	}
	return f, errors.Join(linkInto(f.private.home(), l.view), l.furnish(f.private.home(), true))
}

func (f *fence) strength() Strength     { return Fence }
func (f *fence) dir() string            { return f.policy.Worktree }
func (f *fence) commonAt() string       { return f.policy.Repo.Common }
func (f *fence) refusedHosts() []string { return nil }
func (f *fence) intact() bool           { return exists(f.private.home()) }
func (f *fence) close()                 {}

// linkInto gives a private home folder a link to each place that programs look for there.
func linkInto(home string, v view) error {
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, p := range v.inOrder() {
		if p.access == cache || !within(p.usual, "~") {
			continue
		}
		links := map[string]string{strings.TrimPrefix(p.usual, "~/"): p.path}
		if p.usual == "~" {
			entries, _ := os.ReadDir(p.path)
			clear(links)
			for _, entry := range entries {
				links[entry.Name()] = filepath.Join(p.path, entry.Name())
			}
		}
		for name, target := range links {
			// Below another link this fails, and is not needed.
			if current, _ := root.Readlink(name); current != target && root.MkdirAll(filepath.Dir(name), 0o755) == nil {
				_ = root.RemoveAll(name)
				_ = root.Symlink(target, name)
			}
		}
	}
	return nil
}

// rulesFor turns a view into rules for programs that have the given folders to themselves.
func (f *fence) rulesFor(v view, own ...string) rules {
	r := rules{view: view{}}
	for _, p := range v.places {
		switch p.access {
		case checkout:
			p.access = hidden
		case environment:
			p.access = readOnly
		case cache:
			// Only the programs that are installed there are of use.
			if !holdsAny(p.path, filepath.SplitList(os.Getenv("PATH"))) {
				continue
			}
			p.access = readOnly
		case scratch:
			closed := append(v.paths(hidden, checkout), f.policy.Private)
			if !slices.Contains(sharedTemporaryFolders(), p.path) || holdsAny(p.path, closed) {
				continue
			}
		}
		r.set(p)
	}
	r.set(place{path: f.policy.Private, access: hidden})
	worktree := place{path: f.policy.Worktree, access: readOnly}
	if f.policy.writesWorktree() {
		worktree.access = writable
	}
	r.set(worktree)
	if repo := f.policy.Repo; repo != nil {
		r.set(place{path: resolve(repo.Common), access: hidden})
		for _, name := range git.Shared() {
			r.set(place{path: resolve(filepath.Join(repo.Common, name)), access: readOnly})
		}
	}
	for _, dir := range append(own, f.private.repo()) {
		r.set(place{path: dir, access: writable})
	}
	for _, dir := range systemScratch() {
		r.set(place{path: dir, access: scratch})
	}
	return r
}

// sharedTemporaryFolders are where programs write whatever TMPDIR says.
func sharedTemporaryFolders() []string { return []string{resolve("/tmp"), resolve("/dev/shm")} }

func (f *fence) enter(who purpose) (visit, error) {
	tmp, err := shortTmp()
	if err != nil {
		return visit{}, err
	}
	r := f.rulesFor(f.layout.view, f.private.home(), tmp)
	r.offline = who == forAgent && f.policy.cutsOffAgent()
	r.local = f.policy.Security.Network.AllowLocal
	v := visit{start: starterFor(who, r), env: append(f.env(), "TMPDIR="+tmp), tmp: tmp, scratch: []string{tmp}}
	switch {
	case f.policy.Repo == nil:
	case !f.policy.writesWorktree():
		v.env = append(v.env, "GIT_DIR="+f.private.gitDir(), "GIT_WORK_TREE="+f.policy.Worktree)
	default:
		err = f.swapGit(&v)
	}
	if err != nil {
		return v, errors.Join(err, v.end())
	}
	return v, nil
}

// starterFor puts all of an agent's commands behind one fence, so that they can signal each other.
func starterFor(who purpose, r rules) proc.Starter {
	if who == forProject {
		return r.starter()
	}
	// Without a path of its own, phax could not have opened the door either.
	if self, err := os.Executable(); err == nil && r.accessTo(resolve(self)) == hidden {
		r.set(place{path: resolve(self), access: readOnly})
	}
	return usher.Behind(r.starter())
}

// swapGit makes the worktree's .git lead to the private repository for one visit. The link is
// scratch, so that not even after a crash can a person's git read settings that an agent wrote.
func (f *fence) swapGit(v *visit) error {
	dotGit := filepath.Join(f.policy.Worktree, ".git")
	original, err := os.ReadFile(dotGit)
	if err != nil {
		return err
	}
	v.scratch = append(v.scratch, dotGit)
	v.leave = func() error { return os.WriteFile(dotGit, original, 0o644) }
	return errors.Join(os.Remove(dotGit), os.Symlink(f.private.gitDir(), dotGit))
}

// env leaves the tools to find their caches in the private home folder, and points them at the worktree.
func (f *fence) env() []string {
	l := f.layout
	home := f.private.home()
	var env []string
	for _, entry := range l.env {
		name, value, _ := strings.Cut(entry, "=")
		if !l.isMove(name) || dag.MatchAny(f.policy.Security.PassEnv, name) {
			env = append(env, name+"="+f.toWorktree(value))
		}
	}
	if sources := f.editableSources(); len(sources) > 0 {
		paths := slices.Concat(filepath.SplitList(f.toWorktree(os.Getenv("PYTHONPATH"))), sources)
		env = append(env, "PYTHONPATH="+strings.Join(paths, ":"))
	}
	for _, name := range l.tools.TrustEnv {
		trusted := append(filepath.SplitList(proc.Getenv(env, name)), f.policy.Worktree)
		env = append(env, name+"="+strings.Join(trusted, ":"))
	}
	return l.commandEnv(env, home, filepath.Join(home, inHome(pnpmStore)), true)
}

// toWorktree maps the paths in a variable's value that lead into the checkout.
func (f *fence) toWorktree(value string) string {
	paths := strings.Split(value, ":")
	for i, path := range paths {
		// A tool folder has no counterpart, and stays where it is.
		if real := resolve(path); f.layout.accessTo(real) == checkout {
			paths[i] = moved(real, f.policy.Root, f.policy.Worktree)
		}
	}
	return strings.Join(paths, ":")
}

func (f *fence) enterCLI(needs Needs, cli *cliLayout, commands visit) (visit, error) {
	home := f.private.cliHome()
	if err := linkInto(home, view{places: cli.own}); err != nil {
		return visit{}, err
	}
	commands.start = f.rulesFor(cli.view, home, commands.tmp).starter()
	commands.env = append(cli.env(needs, commands.env, f.policy.Root), "HOME="+home)
	return commands, nil
}
