package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/valyala/fastjson"
)

const (
	// maxDocument bounds the formats that are one value, and so must be in memory at once.
	maxDocument = 128 << 20
	// A file that shows no format in this many lines or bytes is no transcript.
	detectLines, detectBytes = 2000, 512 << 20
)

// ErrNotTranscript is the cause when a file is in no known format.
var ErrNotTranscript = errors.New("not an agent transcript")

// file is the index of one source, and what is needed to go on reading when it grows.
type file struct {
	index
	source Source
	// info is the file as it was last read.
	info   fs.FileInfo
	format *Format
	parser parser
	out    output
	skips  []Skip
	// lines is nil for a file that must be read whole when it changes.
	lines *Lines
	// content differs from source when the bytes had to be converted.
	content Source
	// refusal says why no format was found.
	refusal error
	// ended is set once the file has a whole line, and so has had a chance to show its format.
	ended   bool
	scratch *scratch
}

// scratch is the memory that reading needs, shared by the files of a corpus.
type scratch struct {
	json   fastjson.Parser
	buffer [128 << 10]byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// update reads what is new, and reports whether there was any.
func (f *file) update() (changed bool, err error) {
	if f.info != nil {
		now, err := os.Stat(f.source.Path)
		if err == nil && now.Size() == f.info.Size() && now.ModTime().Equal(f.info.ModTime()) {
			return false, nil
		}
	} else if f.names != nil {
		return false, nil
	}
	f.scratch = scratches.Get().(*scratch)
	defer func() { scratches.Put(f.scratch); f.scratch = nil }()
	return true, f.source.read(func(content *io.SectionReader, info fs.FileInfo) error {
		before := f.info
		f.info = info
		if f.lines != nil && os.SameFile(before, info) && info.Size() > before.Size() {
			return f.readLines(content)
		}
		f.content = f.source
		return f.readAll(content)
	})
}

func (f *file) reset(format *Format) {
	f.index = newIndex(f.mask)
	f.out = output{model: f.source.Model}
	f.skips = nil
	f.lines = nil
	f.format = format
	f.parser = nil
	if format != nil {
		f.parser = format.parser()
	}
}

// readLines reads from where it last stopped.
func (f *file) readLines(content *io.SectionReader) error {
	if f.lines == nil {
		f.reset(f.format)
		f.lines = NewLines(f.line)
	}
	for lines := f.lines; ; {
		at := lines.offset + lines.size
		n, err := content.ReadAt(f.scratch.buffer[:], at)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		_, _ = lines.Write(f.scratch.buffer[:n])
		if err != nil && len(lines.partial) > 0 {
			// A last line that is whole needs no line feed. A torn one waits for the rest.
			if _, err := f.parse(lines.partial); err == nil {
				lines.Flush()
			}
		}
		if f.format != nil && f.parser == nil {
			f.lines = nil
			return f.readLines(content)
		}
		if err != nil || f.format == nil && (lines.number > detectLines || at > detectBytes) {
			break
		}
	}
	f.finish()
	return nil
}

func (f *file) parse(line []byte) (*value, error) {
	return f.scratch.json.ParseBytes(bytes.TrimPrefix(line, utf8BOM))
}

func (f *file) line(line Line) {
	f.ended = true
	if line.TooLong {
		f.skips = addSkip(f.skips, fmt.Sprintf("longer than %d MB", MaxLine>>20), line.Number)
		return
	}
	if len(bytes.TrimSpace(line.Bytes)) == 0 || f.format != nil && f.parser == nil {
		return
	}
	v, err := f.parse(line.Bytes)
	if err != nil {
		f.skips = addSkip(f.skips, "not JSON", line.Number)
		return
	}
	if f.format == nil {
		// If lines came before this one, readLines starts again with the format known.
		f.format = detect(v)
		if f.format == nil || line.Number > 1 {
			return
		}
		f.parser = f.format.parser()
	}
	f.record(v, line)
}

func (f *file) record(v *value, line Line) {
	// Any format's records may come as an array, from "jq -s" or from the tool itself.
	if v.Type() == fastjson.TypeArray {
		for _, record := range v.GetArray() {
			f.record(record, Line{Number: line.Number})
		}
		return
	}
	f.out.begin()
	f.parser.record(v, &f.out)
	if f.out.unknown != "" {
		f.skips = addSkip(f.skips, fmt.Sprintf("unknown record %.80q", f.out.unknown), line.Number)
	}
	f.commit(line)
}

func (f *file) commit(line Line) {
	f.add(f.out.drafts, line)
	f.out.book(f.entries.len)
}

func (f *file) finish() {
	f.out.begin()
	if parser, ok := f.parser.(finisher); ok {
		parser.finish(&f.out)
		f.skips = f.skipped()
		f.lines = nil
	}
	if f.format == Vibe && strings.HasPrefix(filepath.Base(f.source.Path), "messages") {
		if data, err := os.ReadFile(filepath.Join(filepath.Dir(f.source.Path), "meta.json")); err == nil {
			if meta, err := f.parse(data); err == nil {
				vibeMeta(meta, &f.out)
			}
		}
	}
	f.commit(Line{})
	// The drafts point into the parser's memory.
	f.out.drafts = nil
}

func (f *file) skipped() []Skip {
	skips := append([]Skip(nil), f.skips...)
	if f.lines != nil && f.lines.size > 0 {
		skips = addSkip(skips, "cut short", f.lines.number+1)
	}
	for i := range skips {
		skips[i].File = f.mask(f.source.Name)
		skips[i].Reason = f.mask(skips[i].Reason)
	}
	return skips
}
