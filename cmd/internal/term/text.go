// Package term makes text from agents, plans and logs safe to show on a terminal.
package term

import (
	"strings"
	"unicode"
)

// Text replaces every control character but newline and tab with a visible one,
// so that escape codes in s cannot drive the terminal.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\r':
			return -1
		case r < ' ':
			return '␀' + r
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// Line is Text on one line, with white space folded.
func Line(s string) string { return Text(strings.Join(strings.Fields(s), " ")) }

// Indent puts prefix before each line of s.
func Indent(s, prefix string) string {
	return prefix + strings.ReplaceAll(strings.TrimRight(s, "\n"), "\n", "\n"+prefix)
}
