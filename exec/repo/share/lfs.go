package share

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/exec/repo/git"
)

// FetchLarge downloads the LFS objects of the commits that tips reach and held does
// not. A checkout would look for them only at the repository's default remote.
func (r *Remote) FetchLarge(ctx context.Context, tips, held []git.ID) error {
	if config, err := r.repo.Config(); err != nil || config.Get("filter.lfs.smudge") == "" {
		return err
	}
	objects, _, err := between(ctx, r.repo, tips, held)
	if err != nil {
		return err
	}
	for _, o := range slices.DeleteFunc(objects, func(o object) bool { return o.path == "" }) {
		content, err := r.repo.Read(string(o.id))
		if err != nil {
			return err
		}
		id := pointsTo(content.Data)
		if id == "" {
			continue
		}
		if _, err := os.Stat(largePath(r.repo, id)); err == nil {
			continue
		}
		commit, err := firstWith(ctx, r.repo, o, tips, held)
		if err != nil {
			return err
		}
		if _, err := r.repo.Remote(ctx, "lfs", "fetch", r.name, string(commit)); err != nil {
			return r.failed("cannot fetch LFS objects from", err)
		}
	}
	return nil
}

// pointsTo returns the id of the LFS object that a file stands for, or "".
func pointsTo(data []byte) string {
	const idLength = 64
	if len(data) > 1024 || !bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/")) {
		return ""
	}
	_, rest, _ := strings.Cut(string(data), "\noid sha256:")
	if id, _, _ := strings.Cut(rest, "\n"); len(id) == idLength && strings.Trim(id, "0123456789abcdef") == "" {
		return id
	}
	return ""
}

func largePath(repo *git.Repo, id string) string {
	config, _ := repo.Config()
	storage := cmp.Or(config.Get("lfs.storage"), "lfs")
	if !filepath.IsAbs(storage) {
		storage = filepath.Join(repo.Common, storage)
	}
	return filepath.Join(storage, "objects", id[:2], id[2:4], id)
}
