// Package gittest makes scratch repositories for tests.
package gittest

import (
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/repo/git"
)

const userConfig = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"

// Main runs a package's tests with a home folder of their own, so that none of the user's settings reach them.
// It must be called from TestMain, since package git reads the environment only once.
func Main(m *testing.M) {
	home, err := os.MkdirTemp("", "phax-test-")
	if err != nil {
		log.Fatal(err)
	}
	defer proc.Discard([]string{home})
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "PHAX_HOME"} {
		_ = os.Setenv(name, home)
	}
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	_ = os.Unsetenv("GIT_CONFIG_GLOBAL")
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(userConfig), 0o644); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// Files holds the content of files by their paths.
type Files map[string]string

// Removed is the content that makes Write remove a file.
const Removed = "\x00removed"

// Repo is a scratch repository. Its methods end the test on an error.
type Repo struct {
	*git.Repo
	t *testing.T
}

// New returns a repository on the branch main, which has no commit yet.
func New(t *testing.T) Repo {
	t.Helper()
	dir := Dir(t)
	Git(t, dir, "init", "-q", "--template=")
	return Open(t, dir)
}

// Open opens the repository in dir until the test ends.
func Open(t *testing.T, dir string) Repo {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	Check(t, err)
	t.Cleanup(repo.Close)
	return Repo{repo, t}
}

// Dir returns a scratch folder with its links resolved, as git would name it.
func Dir(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	Check(t, err)
	return dir
}

// Check ends the test if there is an error.
func Check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Git runs git in dir as a person would, and returns its output without the last newline.
func Git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("git", append([]string{"-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = dir
	cmd.Env = proc.Environ()
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Write writes or removes files under dir.
func Write(t *testing.T, dir string, files Files) {
	t.Helper()
	// In this order, a file is removed before a folder takes its name.
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, name)
		if files[name] == Removed {
			Check(t, os.RemoveAll(path))
			continue
		}
		Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Check(t, os.WriteFile(path, []byte(files[name]), 0o644))
	}
}

// Git runs git in the checkout.
func (r Repo) Git(args ...string) string {
	r.t.Helper()
	return Git(r.t, r.Root, args...)
}

// Commit writes files to the checkout, and commits all that it then holds.
func (r Repo) Commit(files Files) git.Commit {
	r.t.Helper()
	Write(r.t, r.Root, files)
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", "Change some files")
	head, err := r.ReadCommit("HEAD")
	Check(r.t, err)
	return head
}

// Content returns the files of a commit or a tree.
func (r Repo) Content(rev git.ID) Files {
	r.t.Helper()
	listed, err := r.Files(r.t.Context(), rev)
	Check(r.t, err)
	files := Files{}
	for _, file := range listed {
		blob, err := r.Read(string(file.ID))
		Check(r.t, err)
		files[file.Path] = string(blob.Data)
	}
	return files
}
