package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
)

// IsIgnoreFile reports whether the file at p holds ignore rules.
func IsIgnoreFile(p string) bool { return path.Base(p) == ".gitignore" }

// IgnoredBy returns those of paths that the ignore rules of a commit cover.
func (r *Repo) IgnoredBy(ctx context.Context, commit ID, paths []string) (map[string]bool, error) {
	files, err := r.Files(ctx, commit)
	if err != nil {
		return nil, err
	}
	// git reads rules only from a worktree, so it is given one that holds nothing else.
	dir, err := os.MkdirTemp(r.Common, "phax-ignore-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for _, f := range files {
		if !IsIgnoreFile(f.Path) || !filepath.IsLocal(f.Path) {
			continue
		}
		rules, err := r.Read(string(f.ID))
		if err != nil {
			return nil, err
		}
		if err := os.MkdirAll(filepath.Join(dir, path.Dir(f.Path)), 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(filepath.Join(dir, f.Path), rules.Data, 0o644); err != nil {
			return nil, err
		}
	}
	// A leading "./" keeps a name that starts with a colon from being read as magic.
	asked := make([]string, len(paths))
	for i, p := range paths {
		asked[i] = "./" + p
	}
	rulesOnly := r.Borrow(dir, filepath.Join(dir, ".index"))
	out, err := rulesOnly.command().feeding(asked).run(ctx, "check-ignore", "--no-index", "-z", "--stdin")
	if err != nil && !ExitedWith(err, 1) {
		return nil, err
	}
	ignored := map[string]bool{}
	for _, p := range fields(out) {
		ignored[path.Clean(p)] = true
	}
	return ignored, nil
}
