package runner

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
)

// The endings of the two files that each agent call leaves in its node's folder.
const (
	PromptSuffix     = ".prompt.md"
	TranscriptSuffix = ".jsonl"
)

// openCall stores a call's prompt, and returns the file for its transcript.
func (t *task) openCall(step state.Step, text string) (*os.File, error) {
	if err := os.MkdirAll(t.dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(t.dir)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !strings.HasSuffix(e.Name(), PromptSuffix) })
	name := fmt.Sprintf("%03d-%s", len(entries)+1, step)
	t.work.Calls = append(t.work.Calls, name)
	if err := os.WriteFile(filepath.Join(t.dir, name+PromptSuffix), []byte(t.masker.String(text)), 0o600); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(t.dir, name+TranscriptSuffix), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}

// callFiles stores the prompts of the work's calls in git, and their transcripts if records are to hold them.
func (t *task) callFiles() ([]git.File, error) {
	files, suffixes := slices.Clone(t.work.Files), []string{PromptSuffix}
	if t.job.Config.Records.Transcript {
		suffixes = append(suffixes, TranscriptSuffix)
	}
	earlier := len(slices.DeleteFunc(slices.Clone(files), func(f git.File) bool { return !strings.HasSuffix(f.Path, PromptSuffix) }))
	for i, name := range t.work.Calls {
		_, step, _ := strings.Cut(name, "-")
		for _, suffix := range suffixes {
			file, err := os.Open(filepath.Join(t.dir, name+suffix))
			if errors.Is(err, fs.ErrNotExist) {
				// The call was made on another machine, or its run was archived.
				continue
			} else if err != nil {
				return nil, err
			}
			id, err := t.repo.WriteBlob(file)
			if err := errors.Join(err, file.Close()); err != nil {
				return nil, err
			}
			path := fmt.Sprintf("%03d-%s%s", earlier+i+1, step, suffix)
			files = append(slices.DeleteFunc(files, func(f git.File) bool { return f.Path == path }), git.File{Path: path, ID: id})
		}
	}
	return files, nil
}
