package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// MergeFile applies the change from base to theirs onto ours, any of which may be absent.
// It reports false for a conflict. No attribute or merge driver applies.
func (r *Repo) MergeFile(ctx context.Context, base, ours, theirs File) (File, bool, error) {
	if merged, trivial := pick(base, ours, theirs); trivial {
		return merged, true, nil
	}
	if !base.isRegular() || !ours.isRegular() || !theirs.isRegular() {
		return File{}, false, nil
	}
	// A regular file has one of two modes, so there is no conflict over that.
	mode, _ := pick(base.Mode, ours.Mode, theirs.Mode)
	if id, trivial := pick(base.ID, ours.ID, theirs.ID); trivial {
		return File{Mode: mode, ID: id}, true, nil
	}
	id, err := r.mergeText(ctx, base.ID, ours.ID, theirs.ID)
	return File{Mode: mode, ID: id}, id != "", err
}

func (f File) isRegular() bool { return strings.HasPrefix(f.Mode, "100") }

// pick merges two values if at most one of them is a change, or both are the same.
func pick[T comparable](base, ours, theirs T) (T, bool) {
	if ours == base {
		return theirs, true
	}
	return ours, theirs == base || theirs == ours
}

// mergeText returns the merged blob, or no ID for a conflict or a binary file.
func (r *Repo) mergeText(ctx context.Context, base, ours, theirs ID) (ID, error) {
	// git 2.39 merges only files.
	dir, err := os.MkdirTemp("", "phax-merge-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	args := []string{"merge-file", "--stdout", "--quiet"}
	for i, id := range []ID{ours, base, theirs} {
		blob, err := r.Read(string(id))
		if err != nil || blob.ID == "" || bytes.IndexByte(blob.Data, 0) >= 0 {
			return "", err
		}
		path := filepath.Join(dir, strconv.Itoa(i))
		if err := os.WriteFile(path, blob.Data, 0o600); err != nil {
			return "", err
		}
		args = append(args, path)
	}
	merged, err := r.Run(ctx, args...)
	if err == nil {
		return r.WriteBlob(strings.NewReader(merged))
	}
	// Its exit code is the number of conflicts, up to this many.
	const mostConflicts = 127
	if exit, ok := errors.AsType[*Error](err); ok && exit.Code > 0 && exit.Code <= mostConflicts {
		return "", nil
	}
	return "", err
}
