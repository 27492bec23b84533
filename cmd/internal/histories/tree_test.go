package histories

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// tree has the files of a checkout, by path.
type tree map[string]file

type file struct {
	kind fileKind
	// content is the target of a link.
	content string
}

type fileKind string

const (
	plainFile      fileKind = "file"
	executableFile fileKind = "executable"
	symbolicLink   fileKind = "link"
)

func readTree(dir string) tree {
	files := tree{}
	must(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == ".git" && entry.IsDir():
			return fs.SkipDir
		case path != ".git" && !entry.IsDir():
			files[path] = readFile(dir, path)
		}
		return nil
	}))
	return files
}

func readFile(dir, path string) file {
	if target, err := os.Readlink(filepath.Join(dir, path)); err == nil {
		return file{symbolicLink, target}
	}
	info, err := os.Stat(filepath.Join(dir, path))
	must(err)
	if info.Mode()&0o100 != 0 {
		return file{executableFile, read(dir, path)}
	}
	return file{plainFile, read(dir, path)}
}

// apply makes a task's change once.
func (files tree) apply(t task) {
	path := t.path()
	old := files[path]
	switch t.kind {
	case appending, editing, creating:
		files[path] = file{plainFile, old.content + t.String() + "\n"}
	case renaming:
		delete(files, path)
		files[t.pathAfter()] = old
	case deleting:
		delete(files, path)
	case chmodding:
		files[path] = file{executableFile, old.content}
	case linking:
		files[path] = file{symbolicLink, fmt.Sprintf("../old/%d.txt", t.number)}
	case rewriting:
		files[path] = file{plainFile, "\x00\n" + t.String() + "\n"}
	}
}

// String leaves the order of lines open, as a conflict between two appended lines does.
func (f file) String() string {
	if f.kind == "" {
		return "nothing"
	}
	return fmt.Sprintf("%s %q", f.kind, slices.Sorted(strings.Lines(f.content)))
}

// compare returns a description of each path where two trees differ.
func compare(got, want tree) string {
	either := maps.Clone(got)
	maps.Copy(either, want)
	var differences strings.Builder
	for _, path := range slices.Sorted(maps.Keys(either)) {
		if got[path].String() != want[path].String() {
			fmt.Fprintf(&differences, "%s\n   got %s\n  want %s\n", path, got[path], want[path])
		}
	}
	return differences.String()
}
