package work

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/agent"
	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/pool"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/providers"
)

// Machine is what all the work on one repository shares on this machine. It is safe for concurrent use.
type Machine struct {
	Repo       *git.Repo
	Store      store.Store
	Preflights agent.Preflights
	// Later does what no dependent has to wait for. By default it does it at once.
	Later func(func())

	home      string
	pool      *pool.Pool
	sandboxes sandboxes
}

// NewMachine returns the machine for repo that keeps its state under home.
func NewMachine(repo *git.Repo, home string) *Machine {
	runs := store.New(home, repo.Common)
	return &Machine{
		Repo:  repo,
		Store: runs,
		Later: func(do func()) { do() },
		home:  home,
		pool:  pool.New(repo, filepath.Join(runs.Dir, "worktrees")),
	}
}

// Pool returns the worktrees.
func (m *Machine) Pool() *pool.Pool { return m.pool }

// Close ends the sandboxes, and unlocks the worktrees.
func (m *Machine) Close() {
	m.sandboxes.closeAll()
	m.pool.Close()
}

// Policy returns the confinement of a configuration, for no worktree yet.
func (m *Machine) Policy(config dag.Config) sandbox.Policy {
	return sandbox.Policy{
		Security: config.Security,
		Root:     m.Repo.Root,
		Repo:     m.Repo,
		State:    m.home,
		Setup:    config.Commands.Setup,
	}
}

// Preflight checks, once, that a route can be used here, and says which login pays.
func (m *Machine) Preflight(ctx context.Context, route providers.Route, config dag.Config) (string, error) {
	login, err := m.Preflights.Check(ctx, route, m.Policy(config))
	return login.String(), err
}

// Masker returns a masker for the secrets in the environment, in the copied files and in any VAR=x words.
func (m *Machine) Masker(copies []string, words ...string) *secret.Masker {
	files := make([]string, len(copies))
	for i, path := range copies {
		files[i] = filepath.Join(m.Repo.Root, path)
	}
	return secret.OfProject(proc.Environ(), words, files)
}

// Copies returns the files and links in the user's checkout that entries name, and the entries that name none.
func (m *Machine) Copies(entries []string) (files, missing []string) {
	checkout := os.DirFS(m.Repo.Root)
	for _, entry := range entries {
		found := filesNamed(checkout, entry)
		if len(found) == 0 {
			missing = append(missing, entry)
		}
		files = append(files, found...)
	}
	return files, missing
}

// filesNamed takes entry as a path if there is one of that name, and else as a glob.
func filesNamed(checkout fs.FS, entry string) (files []string) {
	matches := []string{filepath.Clean(entry)}
	if _, err := fs.Stat(checkout, matches[0]); err != nil {
		matches, _ = doublestar.Glob(checkout, entry, doublestar.WithNoFollow())
	}
	collect := func(path string, found fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case found.Name() == ".git" && found.IsDir():
			return fs.SkipDir
		case found.Name() == ".git":
		case found.Type().IsRegular() || found.Type()&fs.ModeSymlink != 0:
			files = append(files, path)
		}
		return nil
	}
	for _, match := range matches {
		_ = fs.WalkDir(checkout, match, collect)
	}
	return files
}
