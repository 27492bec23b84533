package transcript

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sort"
	"strings"

	"github.com/valyala/fastjson"
)

// Options say how to open a transcript.
type Options struct {
	// Mask, if set, is applied to all text that comes from the files.
	Mask func(string) string
	// Growing accepts files that have nothing to recognise yet.
	Growing bool
	Slice   Slice
}

// Transcript is the steps of one or more files, counted from zero. It keeps an
// index and reads a step's text when asked. It is not safe for concurrent use.
type Transcript struct {
	sources func() ([]Source, error)
	options Options
	files   []*file
	// ends holds the number of steps up to and including each file.
	ends []int
	// outside marks the steps that the slice leaves out.
	outside []bool
	last    loaded
}

// loaded is the line that was read last, which often holds the next step too.
type loaded struct {
	file   *file
	offset int64
	bytes  []byte
	json   fastjson.Parser
	out    output
}

// Open reads the files that sources lists. Refresh calls sources again.
func Open(sources func() ([]Source, error), options Options) (*Transcript, error) {
	if options.Mask == nil {
		options.Mask = func(s string) string { return s }
	}
	t := &Transcript{sources: sources, options: options}
	if _, err := t.Refresh(); err != nil {
		return nil, err
	}
	if len(t.files) > 0 {
		if f := t.files[0]; f.format == nil && !f.source.Prompt && (!options.Growing || f.info == nil || f.ended) {
			return nil, fmt.Errorf("%s is %w", f.source.Name, f.refusal)
		}
	}
	if options.Slice.timed() && t.Start().IsZero() && !options.Growing {
		return nil, ErrNoTimes
	}
	return t, nil
}

// Refresh reads what was written since the last time, and reports whether anything was.
func (t *Transcript) Refresh() (bool, error) {
	sources, err := t.sources()
	if err != nil {
		return false, err
	}
	known := make(map[string]*file, len(t.files))
	for _, f := range t.files {
		known[f.source.Name] = f
	}
	changed := len(sources) != len(t.files)
	var files []*file
	var failure error
	for _, source := range sources {
		f := known[source.Name]
		if f == nil || f.source.Path != source.Path {
			f = &file{source: source, index: index{mask: t.options.Mask}}
		}
		grew, err := f.update()
		changed = changed || grew
		failure = errors.Join(failure, err)
		files = append(files, f)
	}
	if changed {
		t.files = files
		t.ends = nil
		t.last.file = nil
		for _, f := range files {
			t.ends = append(t.ends, t.Len()+f.entries.len)
		}
		t.outside = t.options.Slice.outside(t)
	}
	return changed, failure
}

// Len is the number of steps, in and out of the slice.
func (t *Transcript) Len() int { return t.startOf(len(t.ends)) }

func (t *Transcript) startOf(file int) int {
	if file == 0 {
		return 0
	}
	return t.ends[file-1]
}

// locate returns the file of step i, and the step's place in it.
func (t *Transcript) locate(i int) (*file, int) {
	n := sort.SearchInts(t.ends, i+1)
	return t.files[n], i - t.startOf(n)
}

// Head is step i without its text and call id. It reads nothing.
func (t *Transcript) Head(i int) Step {
	f, local := t.locate(i)
	return f.head(local)
}

// Pair returns the result of call i or the call of result i, or -1.
func (t *Transcript) Pair(i int) int {
	f, local := t.locate(i)
	if pair := f.entries.at(local).pair; pair >= 0 {
		return i - local + int(pair)
	}
	return -1
}

// Part is the steps of one source: From up to, but not including, To.
type Part struct {
	Name     string
	From, To int
}

// Part returns the part that has step i.
func (t *Transcript) Part(i int) Part {
	f, local := t.locate(i)
	return Part{f.source.Name, i - local, i - local + f.entries.len}
}

// Step reads step i.
func (t *Transcript) Step(i int) (Step, error) {
	f, local := t.locate(i)
	body, err := t.body(f, f.entries.at(local))
	step := f.head(local)
	step.Text = t.options.Mask(body.Text)
	step.CallID = t.options.Mask(body.CallID)
	return step, err
}

func (t *Transcript) body(f *file, e *entry) (Step, error) {
	if e.held {
		return f.held[e.offset], nil
	}
	if t.last.file != f || t.last.offset != e.offset {
		if err := t.last.load(f, e); err != nil {
			return Step{}, fmt.Errorf("reading %s again: %w", f.source.Name, err)
		}
	}
	if drafts := t.last.out.drafts; int(e.ordinal) < len(drafts) && drafts[e.ordinal].Kind == e.kind {
		return drafts[e.ordinal].whole(), nil
	}
	return Step{}, fmt.Errorf("%s has changed since it was opened", f.source.Name)
}

func (l *loaded) load(f *file, e *entry) error {
	l.file = nil
	l.bytes = slices.Grow(l.bytes[:0], int(e.size))[:e.size]
	if err := f.content.read(func(content *io.SectionReader, _ fs.FileInfo) error {
		_, err := content.ReadAt(l.bytes, e.offset)
		return err
	}); err != nil {
		return err
	}
	var pieces strings.Builder
	for line := range bytes.Lines(l.bytes) {
		l.out = output{drafts: l.out.drafts[:0]}
		if v, err := l.json.ParseBytes(bytes.TrimPrefix(line, utf8BOM)); err == nil {
			f.format.parser().record(v, &l.out)
		}
		if e.piece && len(l.out.drafts) > 0 {
			pieces.WriteString(l.out.drafts[0].whole().Text)
		}
	}
	if e.piece {
		l.out.drafts = []draft{{Step: Step{Kind: e.kind, Text: pieces.String()}}}
	}
	l.file = f
	l.offset = e.offset
	return nil
}

// Fingerprint names step i by its content, so it survives a move of the file, growth and any masking.
func (t *Transcript) Fingerprint(i int) (string, error) {
	f, local := t.locate(i)
	e := *f.entries.at(local)
	body, err := t.body(f, &e)
	if e.piece {
		body.Text = "" // more may come
	}
	if f.source.Prompt {
		e.nanos = 0 // only the file's own time
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %s %d %q %q", f.out.session, e.kind, e.nanos, body.CallID, body.Text))
	return fmt.Sprintf("%x", sum[:12]), err
}

// Skips lists the lines that were left out.
func (t *Transcript) Skips() []Skip {
	skips := []Skip{}
	for _, f := range t.files {
		skips = append(skips, f.skipped()...)
	}
	return skips
}
