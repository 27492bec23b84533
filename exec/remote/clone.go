package remote

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/repo/share"
)

// origin is the name that a worker's clone has for its remote.
const origin = "origin"

// lockFolder takes the first of a repository's folders under home that no other
// worker has, so that one that is started again finds its clone and its worktrees.
func lockFolder(home, address string) (string, *flock.Flock, error) {
	name := strings.TrimSuffix(filepath.Base(share.WithoutLogin(address)), ".git")
	digest := record.Digest(share.WithoutLogin(address))
	for n := 1; ; n++ {
		dir := filepath.Join(home, "workers", fmt.Sprintf("%s-%.8s-%d", name, digest, n))
		if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
			return "", nil, err
		}
		lock := flock.New(dir + ".lock")
		if locked, err := lock.TryLock(); locked || err != nil {
			return dir, lock, err
		}
	}
}

// openClone returns the clone in dir, which it makes if there is none.
func openClone(ctx context.Context, dir, address string) (*git.Repo, error) {
	if _, err := os.Stat(dir); err != nil {
		if err := clone(ctx, dir, address); err != nil {
			return nil, err
		}
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	// Without its .git, the folder would be taken for a part of any repository above it.
	if real, _ := filepath.EvalSymlinks(dir); repo.Root != real {
		return nil, fault.New(fault.Damaged, "%s is no longer a clone: delete it", dir)
	}
	settings := []struct{ key, value string }{
		// The address may have a new login.
		{"remote." + origin + ".url", address},
		// Any author will do, since the coordinator makes every commit again as its user.
		{"user.name", "phax"},
		{"user.email", "phax@localhost"},
		{"commit.gpgsign", "false"},
	}
	for _, setting := range settings {
		if _, err := repo.Run(ctx, "config", "--local", "--", setting.key, setting.value); err != nil {
			return nil, err
		}
	}
	return repo, nil
}

// clone works in another folder, so that a clone that was cut short is never used.
func clone(ctx context.Context, dir, address string) error {
	partial := dir + ".new"
	if err := proc.RemoveAll(partial); err != nil {
		return err
	}
	var output proc.Excerpt
	exit, err := proc.Run(ctx, proc.Spec{
		Argv: []string{
			"git", "-c", "core.hooksPath=/dev/null",
			"clone", "--quiet", "--recurse-submodules", "--origin", origin, "--", address, partial,
		},
		Dir:    filepath.Dir(dir),
		Env:    proc.Environ(),
		Stdout: &output,
		Stderr: &output,
	})
	if err != nil {
		return err
	}
	if exit.Code != 0 {
		shown := share.WithoutLogin(address)
		return fault.New(fault.Preflight, "cannot clone %s", shown).
			Showing(secret.Default().String(strings.ReplaceAll(output.String(), address, shown))).
			Then("git ls-remote %s", dag.Quote(shown))
	}
	return os.Rename(partial, dir)
}
