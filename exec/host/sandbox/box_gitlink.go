package sandbox

import (
	"errors"
	"os"
	"path/filepath"

	"phax.dev/phax/exec/repo/git"
)

// linkGitFile turns the worktree's .git file into a link to one, which git outside the box takes for the same.
// A listing of a folder gives the type of what lies below a mount. With a file below the box's link, programs
// that walk the tree, such as pytest, would try to read the repository as a file.
func (b *box) linkGitFile() error {
	dotGit := filepath.Join(b.policy.Worktree, ".git")
	info, err := os.Lstat(dotGit)
	if err != nil || !info.Mode().IsRegular() || !within(b.policy.Worktree, resolve(b.policy.State)) {
		return err
	}
	content, err := os.ReadFile(dotGit)
	if err != nil {
		return err
	}
	// Beside the worktree no command reaches it, and "git worktree repair" still can after the repository has moved.
	gitFile := git.GitFileBeside(b.policy.Worktree)
	if err := os.WriteFile(gitFile, content, 0o644); err != nil {
		return err
	}
	return errors.Join(os.Remove(dotGit), os.Symlink(gitFile, dotGit))
}

// restoreGitFile undoes linkGitFile.
// Claude Code would not take a worktree with the link for one of the user's repository.
func (b *box) restoreGitFile() {
	dotGit := filepath.Join(b.policy.Worktree, ".git")
	gitFile := git.GitFileBeside(b.policy.Worktree)
	if target, _ := os.Readlink(dotGit); target == gitFile {
		_ = os.Rename(gitFile, dotGit) // git works with either
	}
}
