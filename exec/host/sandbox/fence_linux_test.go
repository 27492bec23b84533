package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The box mounts a view's places, and Landlock can only add up grants. Both must let the same files be read.
func TestLandlockCoversExactlyWhatTheViewShows(t *testing.T) {
	top := resolve(t.TempDir())
	var folders, files []string
	for _, name := range []string{"a", "b", "a/a", "a/b", "a/a/a", "a/a/b", "b/a"} {
		folder := filepath.Join(top, name)
		folders, files = append(folders, folder), append(files, filepath.Join(folder, "file"))
		if err := os.Mkdir(folder, 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, "file"), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		var r rules
		r.set(place{path: top, access: readOnly})
		for _, path := range rapid.SliceOf(rapid.SampledFrom(slices.Concat(folders, files))).Draw(t, "places") {
			r.set(place{path: path, access: rapid.SampledFrom([]access{readOnly, hidden}).Draw(t, "access")})
		}
		granted := r.cover(r.paths(readOnly), r.paths(hidden))
		for _, file := range files {
			if withinAny(file, granted) != (r.accessTo(file) == readOnly) {
				t.Fatalf("%s has the access %d, and the grants are %v", file, r.accessTo(file), granted)
			}
		}
	})
}
