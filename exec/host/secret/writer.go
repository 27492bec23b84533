package secret

import (
	"bytes"
	"io"
	"slices"
)

// piece is how much of a write is taken in at once.
const piece = 64 << 10

// Writer returns a writer that masks what it passes on to w. It holds back no more than
// the end of an unfinished line, until Close, which does not close w.
func (m *Masker) Writer(w io.Writer) io.WriteCloser {
	return &writer{scanner: scanner{Masker: m}, to: w}
}

type writer struct {
	scanner
	to io.Writer
	// text[:sent] has been passed on, and is kept only to look back at.
	text []byte
	sent int
	out  []byte
}

func (w *writer) Write(p []byte) (int, error) {
	for part := range slices.Chunk(p, piece) {
		w.text = append(w.text, part...)
		ready := w.sent
		if i := bytes.LastIndexByte(part, '\n'); i >= 0 {
			ready = len(w.text) - len(part) + i + 1
		}
		// In a long line, a match that starts further back than this is complete.
		if margin := w.reach + lookBehind; len(w.text)-ready > 2*margin {
			ready = len(w.text) - margin
		}
		if err := w.flush(ready); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (w *writer) Close() error { return w.flush(len(w.text)) }

// flush passes on text[sent:ready], and the rest of a secret that starts in it.
func (w *writer) flush(ready int) error {
	if ready <= w.sent {
		return nil
	}
	w.out = w.out[:0]
	end := w.scan(w.text, w.sent, ready, func(_ string, start, end int) {
		w.out = append(append(w.out, w.text[w.sent:start]...), Mask...)
		w.sent = end
	})
	out := w.text[w.sent:end]
	if len(w.out) > 0 {
		w.out = append(w.out, out...)
		out = w.out
	}
	_, err := w.to.Write(out)
	w.sent = min(end, 2*lookBehind)
	w.text = append(w.text[:0], w.text[end-w.sent:]...)
	return err
}
