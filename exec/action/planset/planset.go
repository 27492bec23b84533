// Package planset deals with several plans at once: it finds them, shares tags out among them, and vets them.
package planset

import (
	"os"
	"path/filepath"
	"slices"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/source"
)

// InFolder returns the files of a folder that have one of the extensions, without editors' hidden ones.
func InFolder(dir string, extensions ...string) []string {
	var paths []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && name[0] != '.' && slices.Contains(extensions, filepath.Ext(name)) {
			paths = append(paths, diag.Short(filepath.Join(dir, name)))
		}
	}
	return paths
}

// ShareTags gives each plan the tags that it declares. One that none declares
// goes to all, which makes it an error.
func ShareTags(paths, tags []string) [][]string {
	shares := make([][]string, len(paths))
	for i, path := range paths {
		shares[i] = source.Declared(path, tags)
	}
	declared := slices.Concat(shares...)
	unknown := slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return slices.Contains(declared, tag) })
	for i := range shares {
		shares[i] = append(shares[i], unknown...)
	}
	return shares
}
