package git

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Status lists the paths that differ from the index, apart from ignored ones.
// A repository inside the worktree is one path that ends in a slash.
func (w *Worktree) Status(ctx context.Context) ([]Change, error) {
	scan, err := w.Scan(ctx)
	return scan.Changes, err
}

// Scan is how a worktree differs from its index.
type Scan struct {
	// Changes are what Status returns.
	Changes []Change
	// Ignored are the untracked paths that an ignore rule matches. A folder ends in a slash, and is not looked into.
	Ignored []string
}

// Scan is Status with the ignored paths too.
func (w *Worktree) Scan(ctx context.Context) (Scan, error) {
	out, err := w.command().run(ctx, "status", "--porcelain=v2", "-z",
		"--untracked-files=all", "--ignored=matching", "--no-renames", "--ignore-submodules=dirty")
	var changes []Change
	var ignored []string
	for _, entry := range fields(out) {
		if path, isIgnored := strings.CutPrefix(entry, "! "); isIgnored {
			ignored = append(ignored, path)
			continue
		}
		if path, untracked := strings.CutPrefix(entry, "? "); untracked {
			changes = append(changes, Change{Path: path, Action: Created})
			continue
		}
		// A changed entry is "1 XY SUBMODULE HEAD-MODE INDEX-MODE MODE HEAD-ID INDEX-ID PATH", where Y is the file's.
		parts := strings.SplitN(entry, " ", 9)
		if parts[0] != "1" {
			continue
		}
		state := parts[1][1]
		modeChanged := parts[4] != parts[5]
		blob := ID(parts[7])
		path := parts[8]
		switch {
		case state == 'D':
			changes = append(changes, Change{Path: path, Action: Deleted})
		// git calls an untouched file modified if it was committed before an attribute that would convert it.
		case state != '.' && (modeChanged || !holdsBlob(filepath.Join(w.Path, path), blob)):
			changes = append(changes, Change{Path: path, Action: Edited})
		}
	}
	return Scan{Changes: changes, Ignored: ignored}, err
}

// holdsBlob reports whether the plain file at path is, byte for byte, the given blob.
func holdsBlob(path string, blob ID) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	hash := sha1.New()
	if len(blob) == 2*sha256.Size {
		hash = sha256.New()
	}
	_, _ = fmt.Fprintf(hash, "blob %d\x00", info.Size())
	_, err = io.Copy(hash, file)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == string(blob)
}
