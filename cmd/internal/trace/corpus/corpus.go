// Package corpus counts all the transcripts under a folder.
package corpus

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/conc/stream"

	"phax.dev/phax/cmd/internal/trace/notes"
	"phax.dev/phax/providers/transcript"
)

// Options say what to count.
type Options struct {
	Filters []Filter
	// Sample keeps only this many of the latest sessions that pass the filters.
	Sample int
	// MaxDepth is 1 for the folder's own files, and zero for no limit.
	MaxDepth int
	Price    transcript.Price
	Notes    notes.Store
	Mask     func(string) string
}

// Session is one file.
type Session struct {
	Path     string    `json:"path"`
	Modified time.Time `json:"modified"`
	transcript.Summary
	Notes int `json:"notes"`
}

// Problem is a file or folder that could not be read.
type Problem struct {
	Path  string `json:"path"`
	Error string `json:"error"`
}

// Scan reads the files under dir, several at once, and reports on them newest first.
func Scan(ctx context.Context, dir string, options Options) (*Report, error) {
	report := newReport()
	files, err := walk(dir, options.MaxDepth, report)
	if err != nil {
		return nil, err
	}
	var full atomic.Bool
	// Each reader may hold two copies of a long line, so more would cost memory for little speed.
	readers := stream.New().WithMaxGoroutines(min(runtime.GOMAXPROCS(0), 8))
	for _, session := range files {
		if full.Load() || ctx.Err() != nil {
			break
		}
		readers.Go(func() stream.Callback {
			t, err := session.read(options)
			return func() {
				switch {
				case full.Load():
				case errors.Is(err, transcript.ErrNotTranscript):
					report.OtherFiles++
				case err != nil:
					report.Problems = append(report.Problems, Problem{session.Path, err.Error()})
				case !slices.ContainsFunc(options.Filters, func(f Filter) bool { return !f.keeps(session) }):
					report.add(session, t)
					full.Store(len(report.Sessions) == options.Sample)
				}
			}
		})
	}
	readers.Wait()
	report.finish(options.Price)
	return report, ctx.Err()
}

func (s *Session) read(options Options) (*transcript.Transcript, error) {
	t, err := transcript.Open(func() ([]transcript.Source, error) {
		return []transcript.Source{transcript.FileSource(s.Path)}, nil
	}, transcript.Options{Mask: options.Mask})
	if err != nil {
		return nil, err
	}
	noted, err := options.Notes.Load(t)
	s.Summary = t.Summary(options.Price)
	s.Notes = len(noted)
	return t, err
}

func walk(dir string, maxDepth int, report *Report) ([]Session, error) {
	var files []Session
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		var info fs.FileInfo
		switch {
		case name == ".":
			return err
		case err != nil:
		case !entry.IsDir():
			info, err = os.Stat(path)
		case entry.Name() == ".git" || entry.Name() == "node_modules" || strings.Count(name, "/")+1 == maxDepth:
			return fs.SkipDir
		}
		if err != nil {
			report.Problems = append(report.Problems, Problem{path, err.Error()})
		} else if info != nil && info.Mode().IsRegular() {
			files = append(files, Session{Path: path, Modified: info.ModTime()})
		}
		return nil
	})
	slices.SortStableFunc(files, func(a, b Session) int { return b.Modified.Compare(a.Modified) })
	return files, err
}
