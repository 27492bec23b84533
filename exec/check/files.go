package check

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/work"
)

// largestFile is the size above which GitHub warns of a file. It refuses a push with one of twice that size.
const largestFile = 50 << 20

// portableFiles refuses links that would lead elsewhere in another clone, and files too large to push.
type portableFiles struct{}

func (portableFiles) Key(*work.Job, *record.Key) {}

func (portableFiles) Judge(ctx context.Context, s *Subject) error {
	changes, err := s.Changes(ctx)
	if err != nil {
		return err
	}
	named := s.Job.Phase.Files.All()
	// What the input holds already, and the work only moves, is the project's own choice.
	inInput := map[git.ID]bool{}
	for _, c := range changes {
		inInput[c.Old] = true
	}
	var reasons []string
	for _, c := range changes {
		if c.Action == git.Deleted || inInput[c.New] || slices.Contains(named, c.Path) {
			continue
		}
		reason, err := whyNotPortable(ctx, s, c)
		if err != nil {
			return err
		}
		if reason != "" {
			reasons = append(reasons, reason)
		}
	}
	const advice = "Remove such a file; make a link relative, to a path inside the repository. " +
		"Only a phase whose files name the path may commit it as it is."
	return refuseFor(reasons, advice)
}

// whyNotPortable returns "" for a file that may be committed. It asks git only about a file that is large on disk.
func whyNotPortable(ctx context.Context, s *Subject, c git.Change) (string, error) {
	onDisk := filepath.Join(s.Slot.Path, c.Path)
	info, err := os.Lstat(onDisk)
	if err != nil {
		return "", err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(onDisk)
		if err != nil || !leavesRepository(c.Path, target) {
			return "", err
		}
		return fmt.Sprintf("%s is a link to %s, which another clone would not have", c.Path, target), nil
	}
	if info.Size() <= largestFile {
		return "", nil
	}
	// With LFS, git holds only a small pointer.
	size, err := s.Repo.Size(ctx, c.New)
	if err != nil || size <= largestFile {
		return "", err
	}
	if c.Action == git.Edited {
		sizeBefore, err := s.Repo.Size(ctx, c.Old)
		if err != nil || sizeBefore > largestFile {
			return "", err
		}
	}
	return fmt.Sprintf("%s has %d MiB, over the limit of %d MiB", c.Path, size>>20, largestFile>>20), nil
}

func leavesRepository(link, target string) bool {
	if filepath.IsAbs(target) {
		return target != os.DevNull
	}
	return !filepath.IsLocal(filepath.Join(filepath.Dir(link), target))
}
