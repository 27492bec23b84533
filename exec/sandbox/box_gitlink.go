package sandbox

import (
	"errors"
	"os"
	"path/filepath"
)

// linkGitFile turns the worktree's .git file into a link to one, which git outside the box takes for the same.
// A listing of a folder gives the type of what lies below a mount. With a file below the box's link, programs
// that walk the tree, such as pytest, would try to read the repository as a file.
func (b *box) linkGitFile() error {
	dotGit := filepath.Join(b.policy.Worktree, ".git")
	info, err := os.Lstat(dotGit)
	if err != nil || !info.Mode().IsRegular() || b.policy.Repo == nil || b.policy.Worktree == b.policy.Root {
		return nil
	}
	_, index, err := b.policy.Repo.StateOf(b.policy.Worktree)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(dotGit)
	if err != nil {
		return err
	}
	// There it lasts as long as what it names, and no command can change it.
	gitDir := filepath.Dir(index)
	if string(content) != "gitdir: "+gitDir+"\n" {
		return nil
	}
	gitFile := filepath.Join(gitDir, "phax-gitfile")
	if err := os.WriteFile(gitFile, content, 0o644); err != nil {
		return err
	}
	return errors.Join(os.Remove(dotGit), os.Symlink(gitFile, dotGit))
}
