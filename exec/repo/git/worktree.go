package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Worktree is a checkout that phax owns. Its git directory is named here and
// never read from the .git file, and its index is one that no agent uses.
type Worktree struct {
	Repo   *Repo
	Path   string
	GitDir string
	Index  string
	// Modeless says that the file system at Path cannot tell which files are executable.
	Modeless bool
	// DriverShell, if set, is a program that takes one command line, and runs merge drivers confined.
	DriverShell string
}

// AddWorktree registers an empty worktree at path and returns its git directory.
// Calls for one repository must not overlap: git reads the others while it adds one.
func (r *Repo) AddWorktree(ctx context.Context, path string, head ID) (string, error) {
	_, err := r.Run(ctx, "worktree", "add", "-q", "-f", "-f", "--detach", "--no-checkout", path, string(head))
	if err != nil {
		return "", err
	}
	link, err := os.ReadFile(filepath.Join(path, ".git"))
	return filepath.Join(r.Common, "worktrees", filepath.Base(strings.TrimSpace(string(link)))), err
}

// CheckedOutAt returns the worktrees that have ref checked out.
func (r *Repo) CheckedOutAt(ctx context.Context, ref string) ([]string, error) {
	out, err := r.Run(ctx, "worktree", "list", "--porcelain", "-z")
	var paths []string
	var path string
	for _, line := range fields(out) {
		if p, ok := strings.CutPrefix(line, "worktree "); ok {
			path = p
		} else if line == "branch "+ref && !r.belongsToAnother(path) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// belongsToAnother reports whether the worktree at path is another repository's. A copy
// of a repository lists the worktrees of the original, which it must leave alone.
func (r *Repo) belongsToAnother(path string) bool {
	link, _ := os.ReadFile(filepath.Join(path, ".git"))
	gitDir, isLink := strings.CutPrefix(strings.TrimSpace(string(link)), "gitdir: ")
	if !isLink || !IsGitDirOf(gitDir, path) {
		return false
	}
	return !SameFolder(filepath.Dir(gitDir), filepath.Join(r.Common, "worktrees"))
}

// SameFolder reports whether two paths lead to one folder that exists.
func SameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// Registration is git's note of a linked worktree.
type Registration struct{ Path, GitDir string }

// Registrations lists the linked worktrees, whether or not their folders are still there.
func (r *Repo) Registrations() []Registration {
	var found []Registration
	linked, _ := os.ReadDir(filepath.Join(r.Common, "worktrees"))
	for _, e := range linked {
		gitDir := filepath.Join(r.Common, "worktrees", e.Name())
		if link, err := os.ReadFile(filepath.Join(gitDir, "gitdir")); err == nil {
			found = append(found, Registration{Path: filepath.Dir(strings.TrimSpace(string(link))), GitDir: gitDir})
		}
	}
	return found
}

// Register tells git that the worktree is at its Path, and the worktree where its git directory is.
func (w *Worktree) Register() error {
	link := []byte(filepath.Join(w.Path, ".git") + "\n")
	return errors.Join(w.Link(), os.WriteFile(filepath.Join(w.GitDir, "gitdir"), link, 0o644))
}

// StateOf returns the HEAD and the index file of the checkout or worktree at path.
// For any other folder they are the checkout's.
func (r *Repo) StateOf(path string) (head ID, index string, err error) {
	gitDir := r.gitDir
	ref := "HEAD"
	linked, _ := os.ReadDir(filepath.Join(r.Common, "worktrees"))
	for _, e := range linked {
		dir := filepath.Join(r.Common, "worktrees", e.Name())
		if IsGitDirOf(dir, path) {
			gitDir = dir
			ref = "worktrees/" + e.Name() + "/HEAD"
		}
	}
	commit, err := r.ReadCommit(ref)
	return commit.ID, filepath.Join(gitDir, "index"), err
}

// IsGitDirOf reports whether gitDir is registered for the worktree at path.
// It does not read the worktree's own .git file, which an agent may have written.
func IsGitDirOf(gitDir, path string) bool {
	link, _ := os.ReadFile(filepath.Join(gitDir, "gitdir"))
	return strings.TrimSpace(string(link)) == filepath.Join(path, ".git")
}

// Rewriting reports whether a rebase or a bisection of ref is under way in some worktree.
func (r *Repo) Rewriting(ref string) bool {
	dirs := []string{r.Common}
	linked, _ := os.ReadDir(filepath.Join(r.Common, "worktrees"))
	for _, e := range linked {
		dirs = append(dirs, filepath.Join(r.Common, "worktrees", e.Name()))
	}
	for _, dir := range dirs {
		for _, file := range []string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"} {
			text, _ := os.ReadFile(filepath.Join(dir, file))
			if name := strings.TrimSpace(string(text)); name == ref || "refs/heads/"+name == ref {
				return true
			}
		}
	}
	return false
}

// Head returns the commit that the worktree's HEAD names, wherever an agent or a person has put it.
func (w *Worktree) Head() (ID, error) {
	head, err := w.Repo.ReadCommit(w.headRef())
	return head.ID, err
}

func (w *Worktree) headRef() string { return "worktrees/" + filepath.Base(w.GitDir) + "/HEAD" }

// Worktree returns the worktree at path that AddWorktree made.
func (r *Repo) Worktree(path, gitDir string) *Worktree {
	return &Worktree{Repo: r, Path: path, GitDir: gitDir, Index: filepath.Join(gitDir, "phax-index")}
}

// Borrow returns a checkout of r at path that r knows nothing of.
func (r *Repo) Borrow(path, index string) *Worktree {
	return &Worktree{Repo: r, Path: path, GitDir: r.gitDir, Index: index}
}

func (w *Worktree) command() command {
	c := command{dir: w.Path}
	c.env = []string{"GIT_DIR=" + w.GitDir, "GIT_WORK_TREE=" + w.Path, "GIT_INDEX_FILE=" + w.Index}
	// The user's settings must not make the checkout partial, hide an edit, or keep one from being saved.
	for _, setting := range []string{
		"core.sparseCheckout=false",
		"core.splitIndex=false",
		"core.ignoreStat=false",
		"core.safecrlf=false",
		"core.trustctime=true",
		"core.fileMode=" + strconv.FormatBool(!w.Modeless),
		"checkout.workers=0",
	} {
		c.settings = append(c.settings, "-c", setting)
	}
	c.settings = append(c.settings, w.Repo.filters()...)
	return c
}

// Stage puts changes into the index and returns its tree.
func (w *Worktree) Stage(ctx context.Context, changes []Change) (ID, error) {
	var deleted, present []string
	for _, c := range changes {
		if c.Action == Deleted {
			deleted = append(deleted, c.Path)
		} else {
			present = append(present, c.Path)
		}
	}
	if err := w.updateIndex(ctx, deleted, "--force-remove"); err != nil {
		return "", err
	}
	if err := w.updateIndex(ctx, present, "--add", "--remove", "--replace"); err != nil {
		return "", err
	}
	return w.command().id(ctx, "write-tree")
}

// TreeWith returns the tree that Stage would, and leaves the index as it is.
func (w *Worktree) TreeWith(ctx context.Context, changes []Change) (ID, error) {
	scratch := *w
	scratch.Index = w.Index + "-scratch"
	// git replaces an index and never edits it, so the two can share a file.
	if err := errors.Join(os.RemoveAll(scratch.Index), os.Link(w.Index, scratch.Index)); err != nil {
		return "", err
	}
	tree, err := scratch.Stage(ctx, changes)
	return tree, errors.Join(err, os.Remove(scratch.Index))
}

func (w *Worktree) updateIndex(ctx context.Context, paths []string, options ...string) error {
	if len(paths) == 0 {
		return nil
	}
	args := slices.Concat([]string{"update-index"}, options, []string{"-z", "--stdin"})
	_, err := w.command().feeding(paths).run(ctx, args...)
	return err
}

// Checkout makes the index and the tracked files those of tree.
func (w *Worktree) Checkout(ctx context.Context, tree ID) error {
	_, err := w.command().run(ctx, "read-tree", "--reset", "-u", string(tree))
	return err
}

// Assume makes the index that of tree, and leaves the files as they are.
func (w *Worktree) Assume(ctx context.Context, tree ID) error {
	_, err := w.command().run(ctx, "read-tree", string(tree))
	return err
}

// Put makes path the version that one side of a conflict has.
func (w *Worktree) Put(ctx context.Context, path string, f File) error {
	if f.ID == "" {
		_, err := w.command().run(ctx, "--literal-pathspecs", "rm", "-q", "-f", "--ignore-unmatch", "--", path)
		return err
	}
	_, err := w.command().run(ctx, "update-index", "--add", "--replace", "--cacheinfo", f.Mode, string(f.ID), path)
	if err != nil {
		return err
	}
	_, err = w.command().run(ctx, "checkout-index", "-f", "-u", "--", path)
	return err
}

// Scrub removes every file that is not tracked, ignored ones too.
func (w *Worktree) Scrub(ctx context.Context) error {
	_, err := w.command().run(ctx, "clean", "-q", "-ffdx")
	return err
}

// Link restores the .git file, by which other programs' git finds the repository.
func (w *Worktree) Link() error {
	link := filepath.Join(w.Path, ".git")
	want := "gitdir: " + w.GitDir + "\n"
	if got, err := os.ReadFile(link); err == nil && string(got) == want {
		return nil
	}
	return errors.Join(os.RemoveAll(link), os.WriteFile(link, []byte(want), 0o644))
}

// GitFileBeside is where a worktree's .git file is kept while a link to it stands in its place.
func GitFileBeside(worktree string) string { return worktree + ".gitfile" }

// Present makes the worktree look right to other programs' git: HEAD is detached
// at head and the index is phax's, whatever an agent did to either.
func (w *Worktree) Present(head ID) error {
	if err := w.Link(); err != nil {
		return err
	}
	// git replaces an index and never edits it, so the two can share a file.
	index := filepath.Join(w.GitDir, "index")
	if err := os.Remove(index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Link(w.Index, index); err != nil {
		return err
	}
	return w.Detach(head)
}

// Detach points HEAD at a commit, and leaves any branch that it named as it is.
func (w *Worktree) Detach(head ID) error {
	if got, _ := os.ReadFile(filepath.Join(w.GitDir, "HEAD")); string(got) == string(head)+"\n" {
		return nil
	}
	return w.Repo.Update(Update{Ref: w.headRef(), To: head})
}

// Attach points HEAD at a branch whose tip the worktree already holds.
func (w *Worktree) Attach(ctx context.Context, ref string) error {
	_, err := w.command().run(ctx, "symbolic-ref", "HEAD", ref)
	return err
}
