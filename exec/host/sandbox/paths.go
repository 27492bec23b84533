package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || dir == "/")
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(path, dir) })
}

func holdsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return within(path, dir) })
}

// moved returns path as it would be if the folder from were at to.
func moved(path, from, to string) string {
	if !within(path, from) {
		return path
	}
	return filepath.Join(to, strings.TrimPrefix(path, from))
}

// resolve follows the links in as much of an absolute path as exists. Any other path becomes "".
func resolve(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	// One call rules out a missing path, of which EvalSymlinks would walk every part first.
	if exists(path) {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target
		}
	}
	path = filepath.Clean(path)
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isSocket(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&os.ModeSocket != 0
}
