package eval

import (
	"path/filepath"
	"slices"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/markdown"
	"phax.dev/phax/eval/source"
)

// CUE cannot be cancelled, and a few characters of it can ask for any time and memory.
// These functions name the files that could make a call run away, so that a caller
// can bound it in another process, and need not when there are none.

// UnboundedConfig returns the files that could make Open run away.
func UnboundedConfig(root string) []string {
	return slices.DeleteFunc(findFiles(layerStems(root)...), source.Plain)
}

// UnboundedHome returns the files that could make Home run away.
func UnboundedHome(root string) []string {
	return slices.DeleteFunc(homeFiles(root), source.Plain)
}

// UnboundedRouting returns the files that could make Project.Routing run away.
func UnboundedRouting() []string {
	files := findFiles(filepath.Join(UserDir(), routingSettings.file), filepath.Join(UserDir(), providerSettings.file))
	return slices.DeleteFunc(files, source.Plain)
}

// UnboundedPlan returns the files that could make Project.Plan run away.
func UnboundedPlan(path string) []string {
	if markdown.Is(path) || !source.Plain(path) {
		return []string{path}
	}
	return slices.DeleteFunc([]string{textsBeside(path)}, source.Plain)
}

// findFiles returns the file of each stem that has one.
func findFiles(stems ...string) []string {
	var paths []string
	for _, stem := range stems {
		if path := findFile(stem, new(diag.List)); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}
