package transcript

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/valyala/fastjson"
	"golang.org/x/text/encoding/unicode"
)

// readAll works out how the file is laid out, from its first bytes, and reads it from the start.
func (f *file) readAll(content *io.SectionReader) error {
	f.reset(nil)
	f.refusal = ErrNotTranscript
	n, err := content.ReadAt(f.scratch.buffer[:4096], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	head := f.scratch.buffer[:n]
	start := bytes.TrimSpace(bytes.TrimPrefix(head, utf8BOM))
	firstLine, _, broken := bytes.Cut(start, []byte{'\n'})
	isJSON := bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("["))
	firstLine = bytes.TrimSpace(firstLine)
	indented := isJSON && broken && bytes.LastIndexAny(firstLine, "{[,") == len(firstLine)-1

	attempts := []func(*io.SectionReader) error{f.readLines}
	switch {
	case f.source.Notice != "":
		f.add([]draft{{Step: Step{Kind: Notice, Text: f.source.Notice}}}, Line{})
		return nil
	case f.source.Prompt:
		return f.whole(f.readPrompt)(content)
	case content.Size() == 0:
		f.refusal = fmt.Errorf("%w: it is empty", ErrNotTranscript)
		return nil
	case bytes.HasPrefix(head, []byte{0xff, 0xfe}) || bytes.HasPrefix(head, []byte{0xfe, 0xff}):
		return f.whole(f.readUTF16)(content)
	case indented:
		attempts = append(attempts[:0], f.whole(f.readDocument), f.readLines)
	case isJSON:
		attempts = append(attempts, func(content *io.SectionReader) error {
			if len(f.skips) == 0 {
				return nil // every line was JSON, of some other kind
			}
			return f.whole(f.readDocument)(content)
		})
	}
	if maybeProtobuf(head) {
		attempts = slices.Insert(attempts, 0, f.whole(f.readProtobuf))
	}
	for _, attempt := range attempts {
		if err := attempt(content); err != nil || f.format != nil {
			return err
		}
		f.skips = f.skipped()
		f.lines = nil
	}
	return nil
}

// whole adapts a reader that needs all of the content at once.
func (f *file) whole(read func([]byte) error) func(*io.SectionReader) error {
	return func(content *io.SectionReader) error {
		if content.Size() > maxDocument {
			f.refusal = fmt.Errorf("%w: it is not JSON lines, and a single document may have at most %d MB",
				ErrNotTranscript, maxDocument>>20)
			return nil
		}
		data := make([]byte, content.Size())
		if _, err := io.ReadFull(io.NewSectionReader(content, 0, content.Size()), data); err != nil {
			return err
		}
		return read(data)
	}
}

func (f *file) readPrompt(data []byte) error {
	f.add([]draft{{Step: Step{Kind: User, Text: valid(data), Time: modified(f.info)}}}, Line{})
	return nil
}

// readUTF16 reads what PowerShell's ">" writes.
func (f *file) readUTF16(data []byte) error {
	data, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data)
	if err != nil {
		return err
	}
	f.content = Source{Data: data}
	defer func() { f.lines = nil }()
	return f.content.read(func(content *io.SectionReader, _ fs.FileInfo) error { return f.readAll(content) })
}

// readDocument reads JSON that is not one value a line.
func (f *file) readDocument(data []byte) error {
	f.reset(nil)
	var scanner fastjson.Scanner
	scanner.InitBytes(bytes.TrimPrefix(data, utf8BOM))
	for scanner.Next() {
		if f.format == nil {
			f.reset(detect(scanner.Value()))
		}
		if f.format != nil {
			f.record(scanner.Value(), Line{Number: 1})
		}
	}
	if scanner.Error() != nil {
		line := brokenLine(bytes.TrimPrefix(data, utf8BOM))
		f.refusal = fmt.Errorf("%w: its JSON is broken or cut short at line %d", ErrNotTranscript, line)
		f.skips = addSkip(f.skips, "not JSON, so the rest is left out", line)
	}
	f.finish()
	return nil
}

// brokenLine finds the first error, for which fastjson gives no place.
func brokenLine(data []byte) int {
	var err error
	dec := json.NewDecoder(bytes.NewReader(data))
	for err == nil {
		_, err = dec.Token()
	}
	return bytes.Count(data[:min(dec.InputOffset(), int64(len(data)))], []byte{'\n'}) + 1
}
