package records

import (
	"context"
	"strings"

	"phax.dev/phax/exec/dialog"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
)

// Parts says which of a record's long parts to read.
type Parts struct{ Prompts, Diff, Transcripts bool }

// Explanation is a record, with the parts that were asked for.
type Explanation struct {
	ID git.ID `json:"record"`
	// Exact is false for a commit that was rebased or amended after the gates passed.
	Exact bool `json:"exact"`
	*record.Record
	Prompts     []File `json:"prompts,omitempty"`
	Diff        string `json:"diff,omitempty"`
	Transcripts []File `json:"transcripts,omitempty"`
}

// File is one that a record holds.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Explain returns the record behind a commit that phax made, or the record that the commit is.
func Explain(ctx context.Context, repo *git.Repo, commit string, parts Parts) (*Explanation, error) {
	r, exact, err := record.Behind(ctx, repo, commit)
	if err != nil {
		return nil, err
	}
	x := &Explanation{ID: r.ID, Exact: exact, Record: r}
	if parts.Prompts {
		x.Prompts, err = readFiles(repo, r, dialog.PromptSuffix)
		if err != nil {
			return nil, err
		}
	}
	if parts.Transcripts {
		x.Transcripts, err = readTranscripts(repo, r)
		if err != nil {
			return nil, err
		}
	}
	if parts.Diff {
		x.Diff, err = repo.Run(ctx, "diff-tree", "-p", "-M", "--end-of-options", string(r.Start), string(r.Commit))
	}
	return x, err
}

func readTranscripts(repo *git.Repo, r *record.Record) ([]File, error) {
	files, err := readFiles(repo, r, dialog.TranscriptSuffix)
	if err == nil && len(files) == 0 {
		const none = "the record holds no transcript: records keep them only with records.transcript"
		return nil, fault.New(fault.Other, none).Then("phax trace %s", r.Run)
	}
	return files, err
}

func readFiles(repo *git.Repo, r *record.Record, suffix string) ([]File, error) {
	var files []File
	for _, f := range r.Files {
		if !strings.HasSuffix(f.Path, suffix) {
			continue
		}
		blob, err := repo.Read(string(f.ID))
		if err != nil || blob.ID == "" {
			const damaged = "the record %s is damaged: its %s cannot be read"
			return nil, fault.New(fault.Damaged, damaged, r.ID.Short(), f.Path).Then("git fsck")
		}
		files = append(files, File{Name: f.Path, Text: string(blob.Data)})
	}
	return files, nil
}
