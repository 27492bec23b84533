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

// resolve follows the links in as much of path as exists.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolve(dir), filepath.Base(path))
	}
	return path
}

// resolveAll resolves the absolute paths, and drops the others and any repeats.
func resolveAll(paths []string) []string {
	var resolved []string
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			continue
		}
		if path = resolve(filepath.Clean(path)); !slices.Contains(resolved, path) {
			resolved = append(resolved, path)
		}
	}
	return resolved
}

func existing(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	})
}

// around returns paths that cover the given ones except for the holes. Sandboxes grant
// whole folders, so one with a hole in it gives way to the entries that it has now.
func around(paths, holes []string) []string {
	var cover []string
	for _, path := range paths {
		switch {
		case withinAny(path, holes):
		case !holdsAny(path, holes):
			cover = append(cover, path)
		default:
			entries, _ := os.ReadDir(path)
			var children []string
			for _, entry := range entries {
				// A link is judged by where it leads.
				if entry.Type()&os.ModeSymlink == 0 {
					children = append(children, filepath.Join(path, entry.Name()))
				}
			}
			cover = append(cover, around(children, holes)...)
		}
	}
	return cover
}
