package dialog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/run/state"
	"phax.dev/phax/exec/work"
)

// The endings of the two files that each try leaves in its node's folder.
const (
	PromptSuffix     = ".prompt.md"
	TranscriptSuffix = ".jsonl"
)

func isPrompt(name string) bool { return strings.HasSuffix(name, PromptSuffix) }

// fileStem names the files of a node's try of the given number, less their endings.
func fileStem(number int, step state.Step) string { return fmt.Sprintf("%03d-%s", number, step) }

// openFiles stores a try's prompt, and returns the file for its transcript.
func (d *Dialog) openFiles(step state.Step, text string) (*os.File, error) {
	if err := os.MkdirAll(d.Dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(d.Dir)
	if err != nil {
		return nil, err
	}
	prompts := slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !isPrompt(e.Name()) })
	stem := fileStem(len(prompts)+1, step)
	d.Calls = append(d.Calls, stem)
	if err := os.WriteFile(filepath.Join(d.Dir, stem+PromptSuffix), []byte(d.Masker.String(text)), 0o600); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(d.Dir, stem+TranscriptSuffix), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}

// StoreFiles puts the prompts of a work's calls in git, and their transcripts if records
// are to hold them. It returns them after the files that earlier records of the work had.
func StoreFiles(w *work.Work) ([]git.File, error) {
	suffixes := []string{PromptSuffix}
	if w.Job.Config.Records.Transcript {
		suffixes = append(suffixes, TranscriptSuffix)
	}
	files := slices.Clone(w.Files)
	number := 0
	for _, f := range files {
		if isPrompt(f.Path) {
			number++
		}
	}
	for _, stem := range w.Calls {
		number++
		_, step, _ := strings.Cut(stem, "-")
		for _, suffix := range suffixes {
			id, err := storeFile(w.Repo, filepath.Join(w.Dir, stem+suffix))
			if errors.Is(err, fs.ErrNotExist) {
				// The call was made on another machine, or its run was archived.
				continue
			}
			if err != nil {
				return nil, err
			}
			path := fileStem(number, state.Step(step)) + suffix
			files = slices.DeleteFunc(files, func(f git.File) bool { return f.Path == path })
			files = append(files, git.File{Path: path, ID: id})
		}
	}
	return files, nil
}

func storeFile(repo *git.Repo, path string) (git.ID, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	id, err := repo.WriteBlob(file)
	return id, errors.Join(err, file.Close())
}
