package proc

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Discard removes temporary folders, as far as it can.
func Discard(folders []string) {
	for _, folder := range folders {
		_ = RemoveAll(folder)
	}
}

// RemoveAll is os.RemoveAll for trees with read-only folders, such as Go's module cache.
func RemoveAll(path string) error { return Insist(path, func() error { return os.RemoveAll(path) }) }

// Insist runs change, and if that fails, runs it again with every folder under dir made writable.
func Insist(dir string, change func() error) error {
	if change() == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(p string, d fs.DirEntry, err error) error {
		if info, statErr := os.Lstat(p); err == nil && statErr == nil && d.IsDir() {
			_ = os.Chmod(p, info.Mode().Perm()|0o700)
		}
		return nil
	})
	return change()
}
