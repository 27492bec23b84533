package diag

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// Finish makes the list ready to show: each finding once, in order, with its source
// line from read, and with file names as short as the working directory allows.
func (l List) Finish(read func(path string) string) List {
	l = l.once()
	lines := map[string][]string{}
	for _, d := range l {
		if _, ok := lines[d.File]; !ok && d.Line > 0 {
			lines[d.File] = strings.Split(read(d.File), "\n")
		}
		if text := lines[d.File]; d.Line > 0 && d.Line <= len(text) {
			d.Source, d.Caret = excerpt(text[d.Line-1], d.Column-1)
		}
		d.File, d.Also.File = Short(d.File), Short(d.Also.File)
	}
	return l
}

// Short returns an absolute path relative to the working directory, if that is shorter.
func Short(path string) string {
	dir, _ := os.Getwd()
	if rel, err := filepath.Rel(dir, path); err == nil && len(rel) < len(path) {
		return rel
	}
	return path
}

// excerpt cuts a long line down to the part around offset, and points at offset.
func excerpt(line string, offset int) (source, caret string) {
	const reach = 100
	offset = max(0, min(offset, len(line)))
	before, after := line[:offset], line[offset:]
	if len(before) > reach {
		before = "…" + strings.ToValidUTF8(before[len(before)-reach:], "")
	}
	if len(after) > reach {
		after = strings.ToValidUTF8(after[:reach], "") + "…"
	}
	before = strings.ReplaceAll(strings.TrimLeft(before, " \t"), "\t", " ")
	return before + after, strings.Repeat(" ", utf8.RuneCountInString(before)) + "^"
}
