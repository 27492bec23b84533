package pool

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// copyIn makes the given files those of the user's checkout, and removes earlier copies.
func (s *Slot) copyIn(paths []string) error {
	if len(paths)+len(s.meta.Copied) == 0 {
		return nil
	}
	asked := map[string]bool{}
	for _, p := range paths {
		asked[p] = true
	}
	// A phase may have committed a file of that name, and the gates must see that one.
	wanted, wantedErr := s.untracked(paths)
	noLongerAsked := slices.DeleteFunc(slices.Clone(s.meta.Copied), func(p string) bool { return asked[p] })
	gone, goneErr := s.untracked(noLongerAsked)
	if err := errors.Join(wantedErr, goneErr); err != nil {
		return err
	}
	if err := removeFiles(s.Path, gone); err != nil {
		return err
	}
	s.meta.Copied = wanted
	if err := s.save(); err != nil {
		return err
	}
	// Through a root, a link that an agent left cannot lead a write out of the worktree.
	root, err := os.OpenRoot(s.Path)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, p := range wanted {
		if err := s.copyEntry(root, p, asked); err != nil {
			return fmt.Errorf("cannot copy %s into the worktree: %w", p, err)
		}
	}
	return nil
}

func (s *Slot) copyEntry(root *os.Root, p string, asked map[string]bool) error {
	if err := errors.Join(root.MkdirAll(filepath.Dir(p), 0o755), root.RemoveAll(p)); err != nil {
		return err
	}
	if text := s.linkText(p, asked); text != "" {
		return root.Symlink(text, p)
	}
	return copyFile(filepath.Join(s.pool.repo.Root, p), root, p)
}

// linkText returns the text of a copied link. It is "" for a plain file, and for a link whose
// target would be out of reach from the worktree, so that its content has to be copied.
func (s *Slot) linkText(p string, asked map[string]bool) string {
	checkout := s.pool.repo.Root
	from := filepath.Join(checkout, p)
	text, err := os.Readlink(from)
	if err != nil {
		return ""
	}
	target := text
	if !filepath.IsAbs(text) {
		target = filepath.Join(filepath.Dir(from), text)
	}
	info, err := os.Stat(from)
	isFile := err == nil && info.Mode().IsRegular()
	if !strings.HasPrefix(target, checkout+"/") {
		// A program, such as a virtual environment's Python, finds its installation by where it really is.
		if isFile && info.Mode()&0o100 == 0 {
			return ""
		}
		return target
	}
	if isFile && !s.willHold(from, asked) {
		return ""
	}
	relative, _ := filepath.Rel(filepath.Dir(from), target)
	return relative
}

// willHold reports whether the worktree has, or gets, the file that a link in the checkout leads to.
func (s *Slot) willHold(link string, asked map[string]bool) bool {
	target, _ := filepath.EvalSymlinks(link)
	p, inCheckout := strings.CutPrefix(target, s.pool.repo.Root+"/")
	if !inCheckout {
		// It leads on through another link.
		next, _ := os.Readlink(link)
		p = strings.TrimPrefix(filepath.Join(filepath.Dir(link), next), s.pool.repo.Root+"/")
	}
	untracked, err := s.untracked([]string{p})
	return asked[p] || err == nil && len(untracked) == 0
}

func copyFile(from string, root *os.Root, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := root.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
