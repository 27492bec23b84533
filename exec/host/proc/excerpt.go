package proc

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// The first error is usually at the start of an output, and the summary at its end.
const (
	headBytes = 3 << 10
	tailBytes = 5 << 10
)

// ExcerptBytes is the most output that an excerpt holds whole.
const ExcerptBytes = headBytes + tailBytes

// Excerpt is a writer that keeps the start and the end of any amount of output.
// Mask secrets before they reach it: one that is cut in two is no longer recognised.
type Excerpt struct {
	head, tail []byte
	total      int64
}

func (e *Excerpt) Write(p []byte) (int, error) {
	e.total += int64(len(p))
	n := min(len(p), headBytes-len(e.head))
	e.head = append(e.head, p[:n]...)
	e.tail = append(e.tail, last(p[n:])...)
	if len(e.tail) > 2*tailBytes {
		e.tail = append(e.tail[:0], last(e.tail)...)
	}
	return len(p), nil
}

func last(p []byte) []byte { return p[max(0, len(p)-tailBytes):] }

// String returns the excerpt as plain text.
func (e *Excerpt) String() string {
	head, tail := string(e.head), string(last(e.tail))
	if e.total == int64(len(head)+len(tail)) {
		return Plain(head + tail)
	}
	// Cut at line ends where that costs little.
	if i := strings.LastIndexByte(head, '\n'); i > headBytes/2 {
		head = head[:i]
	}
	if i := strings.IndexByte(tail, '\n'); i < tailBytes/2 {
		tail = tail[i+1:]
	}
	leftOut := e.total - int64(len(head)+len(tail))
	return fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", Plain(head), leftOut, Plain(tail))
}

// Plain returns text without escape codes. It works line by line, so that
// an escape code with no end swallows no more than its line.
func Plain(text string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(text, "?")), "\n")
	for i, line := range lines {
		lines[i] = strings.Map(func(r rune) rune {
			if r != '\t' && unicode.IsControl(r) {
				return -1
			}
			return r
		}, ansi.Strip(line))
	}
	return strings.Join(lines, "\n")
}
