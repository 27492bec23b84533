package transcript

import "bytes"

// MaxLine is the longest line that is decoded. It leaves room for a pasted image.
const MaxLine = 16 << 20

// Line is one line of a stream, without its line feed.
type Line struct {
	// Bytes is valid only during the callback, and empty for a line longer than MaxLine.
	Bytes   []byte
	TooLong bool
	Number  int
	Offset  int64
}

// Lines is an io.Writer that splits what it is given into lines, in bounded memory.
type Lines struct {
	each    func(Line)
	partial []byte
	// size counts the bytes of the unfinished line, also those that were dropped.
	size   int64
	offset int64
	number int
}

// NewLines returns a splitter that calls each for every line.
func NewLines(each func(Line)) *Lines { return &Lines{each: each} }

// Write never fails.
func (l *Lines) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		piece, after, ended := bytes.Cut(rest, []byte{'\n'})
		l.size += int64(len(piece))
		switch {
		case l.size > MaxLine:
			l.partial = nil
			piece = nil
		case !ended || len(l.partial) > 0:
			l.keep(piece)
			piece = l.partial
		}
		if ended {
			l.emit(piece)
			l.offset++
		}
		rest = after
	}
	return len(p), nil
}

// keep grows in two jumps: append's many small steps would leave several times MaxLine as garbage.
func (l *Lines) keep(piece []byte) {
	if need := len(l.partial) + len(piece); need > cap(l.partial) && need > 1<<20 {
		l.partial = append(make([]byte, 0, MaxLine), l.partial...)
	}
	l.partial = append(l.partial, piece...)
}

// Flush delivers a last line that has no line feed.
func (l *Lines) Flush() {
	if l.size > 0 {
		l.emit(l.partial)
	}
}

func (l *Lines) emit(line []byte) {
	l.number++
	l.each(Line{Bytes: line, TooLong: l.size > MaxLine, Number: l.number, Offset: l.offset})
	l.offset += l.size
	l.partial = l.partial[:0]
	l.size = 0
}
