package review

import (
	"strings"
	"unicode"
)

// Text from agents, plans and file names goes into Markdown only as code, where
// nothing is markup, mentions a person or closes an issue.

// code returns text as a span on one line.
func code(text string) string {
	text = strings.Join(strings.Fields(printable(text)), " ")
	ticks := fence(text, 1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// block returns text as a paragraph of its own.
func block(language, text string) string {
	text = strings.TrimSpace(printable(text))
	ticks := fence(text, 3)
	return ticks + language + "\n" + text + "\n" + ticks + "\n\n"
}

// fence returns at least least backticks, and more than any run of them in text.
func fence(text string, least int) string {
	run := 0
	for _, b := range []byte(text) {
		run++
		if b != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// words returns plain words as they are, and anything else as code.
func words(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" ,;'()", r)
	}) {
		return code(text)
	}
	return text
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, text)
}

// clip cuts text to about most bytes.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + " [...]"
}
