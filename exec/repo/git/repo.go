// Package git drives the git program. It never writes to the user's checkout or
// index, and none of its calls runs a hook.
package git

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/sourcegraph/conc"

	"phax.dev/phax/exec/fault"
)

// ID is the hexadecimal name of an object. The empty ID means none.
type ID string

// Short returns the ID as people read it.
func (id ID) Short() string { return string(id[:min(len(id), 10)]) }

// Repo is the repository that phax was started in. It is safe for concurrent use.
type Repo struct {
	// Root is the top of the user's checkout.
	Root string
	// Common is the git directory that all worktrees share.
	Common string

	gitDir                string
	reader, differ, refs  batch
	blobs, trees, commits batch
	config                func() (Config, error)
	identity              func() (identity, error)
	dirty                 func() ([]string, error)
}

// Open finds the repository that holds dir, whatever GIT_DIR says.
func Open(ctx context.Context, dir string) (*Repo, error) {
	args := []string{"rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"}
	out, err := command{dir: dir}.run(ctx, args...)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, fault.New(fault.Preflight, "git is not on PATH").Then("install git 2.39 or later")
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	paths := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	if err != nil || len(paths) != 3 {
		return nil, fault.New(fault.UnsafeGit, "%s is not in a git checkout that phax can use", dir).
			Showing(stderrOf(err)).
			Then("git init")
	}
	r := &Repo{Root: paths[0], gitDir: paths[1], Common: paths[2]}
	r.reader.setUp(r, "cat-file", "--batch")
	r.differ.setUp(r, "diff-tree", "--stdin", "-r", "-z", "--no-renames", "--ignore-submodules=none")
	r.refs.setUp(r, "update-ref", "--no-deref", "--stdin")
	for kind, b := range map[string]*batch{"blob": &r.blobs, "tree": &r.trees, "commit": &r.commits} {
		b.setUp(r, "hash-object", "-w", "--no-filters", "--stdin-paths", "-t", kind)
	}
	r.config = sync.OnceValues(func() (Config, error) { return r.readConfig(context.WithoutCancel(ctx)) })
	r.identity = sync.OnceValues(func() (identity, error) { return r.readIdentity(context.WithoutCancel(ctx)) })
	r.dirty = sync.OnceValues(func() ([]string, error) { return r.readDirty(ctx) })
	return r, nil
}

// Close ends the git processes that r keeps open.
func (r *Repo) Close() {
	var closing conc.WaitGroup
	for _, b := range []*batch{&r.reader, &r.differ, &r.refs, &r.blobs, &r.trees, &r.commits} {
		closing.Go(b.close)
	}
	closing.Wait()
}

// Run runs a git command on the repository and returns its output. The command
// must not be one that changes the checkout.
func (r *Repo) Run(ctx context.Context, args ...string) (string, error) {
	return r.command().run(ctx, args...)
}

// Remote is Run for commands that reach a remote and may ask for a login.
func (r *Repo) Remote(ctx context.Context, args ...string) (string, error) {
	c := r.command()
	c.attended = true
	return c.run(ctx, args...)
}

func (r *Repo) command() command {
	return command{dir: r.Root, env: []string{"GIT_DIR=" + r.gitDir, "GIT_WORK_TREE=" + r.Root, "GIT_OPTIONAL_LOCKS=0"}}
}

// Dirty returns the paths in the user's checkout that differed from HEAD when it was first asked.
func (r *Repo) Dirty() ([]string, error) {
	paths, err := r.dirty()
	return slices.Clone(paths), err
}

func (r *Repo) readDirty(ctx context.Context) ([]string, error) {
	out, err := r.Run(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
	var paths []string
	for _, entry := range fields(out) {
		paths = append(paths, entry[3:])
	}
	return paths, err
}

// fields splits the output of a -z command.
func fields(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// Warm starts, in the background, what nearly every run needs of git.
func (r *Repo) Warm(scanCheckout bool) {
	if scanCheckout {
		go func() { _, _ = r.dirty() }()
	}
	go func() { _, _ = r.config() }()
	go func() { _, _ = r.Read("HEAD") }()
}
