package prompt

import (
	"slices"
	"strings"
	"unicode"
)

var headings = []string{
	"## What was delivered",
	"## Key decisions and why",
	"## Exact locations",
	"## What the next phase needs to know",
}

const decisionHeading = "## Decision needed"

// section is a heading, in a form that compares, and the text under it.
type section struct{ heading, body string }

// sections splits a message at the headings that phax knows, whatever their level and case.
func sections(message string) []section {
	var found []section
	fenced := false
	// body is where the text under the last heading starts.
	offset, body := 0, 0
	for line := range strings.Lines(message) {
		trimmed := strings.TrimSpace(line)
		if strings.HasPrefix(trimmed, "```") {
			fenced = !fenced
		}
		if !fenced && strings.HasPrefix(trimmed, "#") && isKnown(trimmed) {
			if len(found) > 0 {
				found[len(found)-1].body = message[body:offset]
			}
			body = offset + len(line)
			found = append(found, section{heading: normal(trimmed), body: message[body:]})
		}
		offset += len(line)
	}
	return found
}

func isKnown(heading string) bool {
	same := func(known string) bool { return normal(known) == normal(heading) }
	return same(decisionHeading) || slices.ContainsFunc(headings, same)
}

func normal(heading string) string { return strings.ToLower(strings.Trim(heading, "#*_:. \t\r\n")) }

// MissingHeadings returns the handoff's headings that message lacks.
func MissingHeadings(message string) []string {
	found := sections(message)
	return slices.DeleteFunc(slices.Clone(headings), func(want string) bool {
		return slices.ContainsFunc(found, func(s section) bool { return s.heading == normal(want) })
	})
}

// Question returns the decision that message asks a person for, or "".
func Question(message string) string {
	for _, s := range sections(message) {
		// Models like to fill in a heading that they were told of.
		asksNothing := slices.Contains([]string{"", "none", "n/a", "no", "nothing"}, normal(s.body))
		if s.heading == normal(decisionHeading) && !asksNothing {
			return strings.TrimSpace(s.body)
		}
	}
	return ""
}

// Names reports whether message mentions path, other than as part of a longer name.
func Names(message, path string) bool { return indexWord(message, path) >= 0 }

func indexWord(text, word string) int {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' }
	for from := 0; ; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return -1
		}
		start := from + i
		before, after := text[:start], strings.TrimPrefix(text[start+len(word):], ".")
		if strings.TrimRightFunc(before, inWord) == before && strings.TrimLeftFunc(after, inWord) == after {
			return start
		}
		from = start + 1
	}
}
