package markdown

import (
	"sort"
	"strings"
	"unicode"

	"phax.dev/phax/eval/diag"
)

// file is a text with the offsets at which its lines start.
type file struct {
	path, text string
	lines      []int
}

func newFile(path, text string) *file {
	f := &file{path: path, text: text}
	offset := 0
	for line := range strings.SplitAfterSeq(text, "\n") {
		f.lines = append(f.lines, offset)
		offset += len(line)
	}
	return f
}

// lineAt returns the index of the line that holds offset.
func (f *file) lineAt(offset int) int { return sort.SearchInts(f.lines, offset+1) - 1 }

func (f *file) lineEnd(i int) int {
	if i+1 < len(f.lines) {
		return f.lines[i+1]
	}
	return len(f.text)
}

func (f *file) line(i int) string { return f.text[f.lines[i]:f.lineEnd(i)] }

func (f *file) pos(offset int) diag.Pos {
	i := f.lineAt(offset)
	return diag.Pos{File: f.path, Line: i + 1, Column: offset - f.lines[i] + 1}
}

// words returns the words of text in lower case, without markup or punctuation.
func words(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), " ")
}

// oneLine folds all white space to single spaces.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// trim drops the blank lines and horizontal rules around text.
func trim(text string) string {
	lines := strings.Split(text, "\n")
	filler := func(line string) bool {
		line = oneLine(line)
		return line == "" || (len(line) >= 3 && strings.Trim(line, "-*_ ") == "")
	}
	for len(lines) > 0 && filler(lines[0]) {
		lines = lines[1:]
	}
	for len(lines) > 0 && filler(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return strings.TrimRightFunc(strings.Join(lines, "\n"), unicode.IsSpace)
}

// unwrap drops the markup that encloses all of text.
func unwrap(text string) string {
	for _, mark := range []string{"**", "__", "*", "``", "`"} {
		inner, starts := strings.CutPrefix(text, mark)
		if inner, ends := strings.CutSuffix(inner, mark); starts && ends && !strings.Contains(inner, mark) {
			text = strings.TrimSpace(inner)
		}
	}
	return text
}

// paragraphs joins the parts that are not blank.
func paragraphs(parts []string) string {
	var kept []string
	for _, part := range parts {
		part = trim(part)
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}
