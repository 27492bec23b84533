// Package export writes a transcript for other tools and other people, a step at a time.
package export

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"unicode"
	"unicode/utf8"

	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/providers/transcript"
)

// Write exports doc as "md", "html", "json" or "trajectory-openai".
func Write(ctx context.Context, w io.Writer, format string, doc show.Document) error {
	notes, err := doc.MaskedNotes()
	if err != nil {
		return err
	}
	// Only the file's name is given, since its folders tend to name its owner.
	doc.Title = filepath.Base(doc.Title)
	e := &exporter{ctx, bufio.NewWriterSize(w, 64<<10), doc, notes}
	switch format {
	case "md":
		err = e.markdown()
	case "html":
		err = e.html()
	case "json":
		err = e.json()
	case "trajectory-openai":
		err = e.trajectory()
	default:
		err = fmt.Errorf("there is no export format %q", format)
	}
	if err != nil {
		return err
	}
	return e.out.Flush()
}

type exporter struct {
	ctx context.Context
	// out keeps its first error for Flush.
	out   *bufio.Writer
	doc   show.Document
	notes map[int]string
}

func (e *exporter) printf(format string, args ...any) { _, _ = fmt.Fprintf(e.out, format, args...) }

// newSource names the file that starts at step i, in a transcript that has several.
func (e *exporter) newSource(i int, last *string) string {
	source := e.doc.Source(i)
	if source == *last {
		return ""
	}
	*last = source
	return source
}

// encode writes v on one line. It escapes the control characters that encoding/json lets through.
func encode[T any](e *exporter, v T) error {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return err
	}
	for data := bytes.TrimSpace(b.Bytes()); ; {
		i := bytes.IndexFunc(data, isControlBeyondASCII)
		if i < 0 {
			_, err := e.out.Write(data)
			return err
		}
		r, size := utf8.DecodeRune(data[i:])
		e.printf(`%s\u%04x`, data[:i], r)
		data = data[i+size:]
	}
}

func (e *exporter) json() error {
	e.printf(`{"version":1,"summary":`)
	if err := encode(e, e.doc.Summary(e.doc.Price)); err != nil {
		return err
	}
	e.printf(`,"steps":[`)
	separator := "\n"
	err := e.doc.Each(e.ctx, func(i int, step transcript.Step) error {
		e.printf("%s", separator)
		separator = ",\n"
		return encode(e, e.doc.Number(i, step, e.notes[i]))
	})
	e.printf("\n]}\n")
	return err
}

// isControlBeyondASCII finds the characters that steer a terminal and that encoding/json leaves as they are.
func isControlBeyondASCII(r rune) bool {
	return r >= 0x7f && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
}
