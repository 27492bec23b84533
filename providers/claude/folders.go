package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/providers"
)

// writeFolders are the folders of allowWrite, as far as the policy has granted them.
func writeFolders(job providers.Job) []string {
	allowed := resolved(job, job.Security.AllowWrite)
	return slices.DeleteFunc(slices.Clone(job.Writable), func(path string) bool {
		return !slices.ContainsFunc(allowed, func(dir string) bool { return holdsAny(dir, []string{path}) }) || !isFolder(path)
	})
}

// readFolders are the folders of allowRead that the file tools can be given. The sandbox lets commands
// write an added folder unless all of it is denied, so one with anything to write or hide is left to commands.
func readFolders(job providers.Job) []string {
	special := slices.Concat(job.Writable, job.Hidden)
	return slices.DeleteFunc(resolved(job, job.Security.AllowRead), func(path string) bool { return holdsAny(path, special) || !isFolder(path) })
}

// resolved returns those of a profile's paths that exist, without links.
func resolved(job providers.Job, paths []string) []string {
	var existing []string
	for _, path := range paths {
		if real, err := filepath.EvalSymlinks(job.Path(path)); err == nil {
			existing = append(existing, real)
		}
	}
	return existing
}

func holdsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/") })
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
