package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"phax.dev/phax/exec/repo/git"
)

// outwardPath matches a path that climbs, or else an absolute one. The two slashes of a URL are neither.
var outwardPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\.\./[^\s"',)}]+)|[\s"':](/[^/\s"',)}][^\s"',)}]*)`)
})

// findSiblings returns the projects beside the repository on which its committed manifests depend by
// their path. A folder counts only if it has a manifest of the same kind, so none can name ~/.ssh.
func findSiblings(ctx context.Context, repo *git.Repo, manifests []string) []string {
	if repo == nil {
		return nil
	}
	args := []string{"grep", "-z", "-E", "-e", `\.\./`, "-e", `[[:space:]"':]/[^/]`, "HEAD", "--"}
	for _, name := range manifests {
		args = append(args, ":(glob)**/"+name)
	}
	// git fails if it finds nothing.
	lines, _ := repo.Run(ctx, args...)
	var siblings []string
	for line := range strings.Lines(lines) {
		manifest, text, _ := strings.Cut(strings.TrimPrefix(line, "HEAD:"), "\x00")
		for _, match := range outwardPath().FindAllStringSubmatch(text, -1) {
			relative, absolute := match[1], match[2]
			dir := filepath.Clean(absolute)
			if relative != "" {
				dir = filepath.Join(repo.Root, filepath.Dir(manifest), relative)
			}
			isProject := exists(filepath.Join(dir, filepath.Base(manifest)))
			if isProject && !within(dir, repo.Root) && !slices.Contains(siblings, dir) {
				siblings = append(siblings, dir)
			}
		}
	}
	return siblings
}

// showSibling shows a project's sources, and not its logins.
func (l *layout) showSibling(dir string) {
	l.show(dir, "")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); name == ".git" || name == ".npmrc" || strings.HasPrefix(name, ".env") {
			l.hide(filepath.Join(resolve(dir), name))
		}
	}
}
