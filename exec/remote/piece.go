package remote

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/store"
	"phax.dev/phax/exec/work"
)

// piece is a part of a file in a node's folder. Logs and transcripts only grow, so each byte is sent once.
type piece struct {
	Name   string `json:"name"`
	Offset int64  `json:"offset,omitempty"`
	Size   int64  `json:"size,omitempty"`
	Blob   git.ID `json:"blob"`
}

// maxPieceSize bounds the memory that a piece takes to read.
const maxPieceSize = 4 << 20

// isSent reports whether a file of a node's folder goes between machines. The runner's files
// do, and those that are made from the journal do not.
func isSent(name string) bool {
	ofCall := strings.HasSuffix(name, dialog.PromptSuffix) || strings.HasSuffix(name, dialog.TranscriptSuffix)
	return name == filepath.Base(name) && (ofCall || name == store.LogName || name == work.SecurityName)
}

// storePieces stores what lies past offset in a file. It returns at least one piece.
func storePieces(repo *git.Repo, path string, offset, size int64) (pieces []piece, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	for ; offset < size || pieces == nil; offset += maxPieceSize {
		p := piece{Name: filepath.Base(path), Offset: offset, Size: min(size-offset, maxPieceSize)}
		p.Blob, err = repo.WriteBlob(io.NewSectionReader(file, p.Offset, p.Size))
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, p)
	}
	return pieces, nil
}

// writePieces writes pieces into dir, with the job's log from logStart on.
// Doing so twice does no harm.
func writePieces(repo *git.Repo, dir string, pieces []piece, logStart int64) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, p := range pieces {
		blob, err := repo.Read(string(p.Blob))
		if err != nil {
			return err
		}
		if !isSent(p.Name) || blob.Type != "blob" || p.Offset < 0 {
			return fault.New(fault.Damaged, "a report holds %q, which is no part of a phase's folder", p.Name)
		}
		flags := os.O_WRONLY | os.O_CREATE
		if p.Name == store.LogName {
			p.Offset += logStart
		} else if p.Offset == 0 {
			flags |= os.O_TRUNC
		}
		file, err := os.OpenFile(filepath.Join(dir, p.Name), flags, 0o600)
		if err != nil {
			return err
		}
		_, err = file.WriteAt(blob.Data, p.Offset)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// sentSizes returns the size of each file in dir that goes between machines.
func sentSizes(dir string) (map[string]int64, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	found := map[string]int64{}
	for _, e := range slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !isSent(e.Name()) }) {
		info, err := e.Info()
		if err != nil {
			return nil, err
		}
		found[e.Name()] = info.Size()
	}
	return found, nil
}
