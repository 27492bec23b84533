// Package library finds and opens transcripts by what people call them: a file, a run or a phase.
package library

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"phax.dev/phax/cmd/internal/trace/notes"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/fault"
	"phax.dev/phax/providers/transcript"
)

// Library opens transcripts with one set of prices, notes and redactions.
type Library struct {
	// Price is nil when no cost is wanted.
	Price  transcript.Price
	Notes  notes.Store
	Redact []string
	// Repo opens the repository whose runs are meant. It is called only for a run.
	Repo func() (Repo, error)
}

// Options say how to open a transcript.
type Options struct {
	Slice transcript.Slice
	Live  bool
	// KeepSecrets leaves secrets unmasked. What Redact lists is hidden all the same.
	KeepSecrets bool
}

// Open opens a file, or a run, or a phase of one, which may also be written RUN:PHASE.
// A run comes before a file of the same name, which ./NAME reaches.
func (l Library) Open(name, phase string, options Options) (show.Document, error) {
	_, missing := os.Stat(name)
	isPath := name == "-" || strings.Contains(name, "/") || strings.Contains(name, ".json")
	switch {
	case !isPath && (missing != nil || l.HasRun(name)):
		run, written, _ := strings.Cut(name, ":")
		return l.Run(run, cmp.Or(phase, written), options)
	case phase != "":
		return show.Document{}, fault.New(fault.Invalid, "%s is a file, which has no phases", name).
			Then("phax trace %s --diff %s", name, phase)
	}
	return l.File(name, options)
}

// Recent lists the latest sessions of the agent CLIs on this machine.
func (l Library) Recent() []transcript.Session {
	return transcript.Recent(30, show.Mask(l.Redact, true))
}

// File opens a transcript file, or the folder of a Vibe session. "-" is the standard input.
func (l Library) File(path string, options Options) (show.Document, error) {
	if path == "-" {
		path = "/dev/stdin"
	}
	if _, err := os.Stat(filepath.Join(path, "messages.jsonl")); err == nil {
		path = filepath.Join(path, "messages.jsonl")
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return show.Document{}, fault.New(fault.Invalid, "there is no file %s", path).Then("phax trace")
	case err != nil:
		return show.Document{}, err
	case info.IsDir():
		return show.Document{}, fault.New(fault.Invalid, "%s is a folder", path).Then("phax trace corpus %s", path)
	case info.Mode().IsRegular():
		return l.open(path, transcript.WithSubAgents(path), options)
	case info.Mode()&fs.ModeDevice != 0:
		return show.Document{}, fault.New(fault.Invalid, "%s is a device, not a file or a pipe", path)
	case options.Live:
		return show.Document{}, fault.New(fault.Invalid, "--live follows a file, and %s is a pipe", path)
	}
	data, err := readPipe(path)
	if err != nil {
		return show.Document{}, err
	}
	sources := []transcript.Source{{Name: path, Data: data}}
	return l.open(path, func() ([]transcript.Source, error) { return sources, nil }, options)
}

// maxPiped bounds a pipe, which is kept in memory since it cannot be read twice.
const maxPiped = 512 << 20

func readPipe(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, maxPiped+1))
	if len(data) > maxPiped {
		const tooLarge = "a piped transcript may have at most %d MB; save it to a file"
		return nil, fault.New(fault.Invalid, tooLarge, maxPiped>>20)
	}
	return data, err
}

// lister names a transcript's parts. It is called again when a live transcript is refreshed.
type lister = func() ([]transcript.Source, error)

func (l Library) open(title string, sources lister, options Options) (show.Document, error) {
	mask := show.Mask(l.Redact, !options.KeepSecrets)
	t, err := transcript.Open(sources, transcript.Options{Mask: mask, Growing: options.Live, Slice: options.Slice})
	if errors.Is(err, transcript.ErrNotTranscript) {
		err = fault.New(fault.Invalid, "%v", err).
			Showing("phax reads Claude Code, Codex, Gemini, Vibe, OpenAI messages, LangSmith, Vercel AI SDK and OTLP.")
	} else if errors.Is(err, transcript.ErrNoTimes) {
		err = fault.New(fault.Invalid, "%v; slice it with --range", err)
	}
	return show.Document{Transcript: t, Title: mask(title), Price: l.Price, Notes: l.Notes, Mask: mask}, err
}
