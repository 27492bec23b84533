package prompt

import (
	"regexp"
	"slices"
	"strings"

	"phax.dev/phax/exec/repo/git"
)

// lineMarks are the marks of a list, a quote or a heading at the start of a line.
var lineMarks = regexp.MustCompile(`^(?:(?:[-*+>•]|#+|\d+[.)])\s+)*`)

// KeptSide returns the version of a conflicted path that message chooses with the line
// "Kept PATH from SIDE". No other wording chooses one, and nor do lines for both sides.
func KeptSide(message string, c git.Conflict) (git.Version, bool) {
	var chosen []git.Version
	for _, version := range []git.Version{c.Ours, c.Theirs} {
		if hasKeptLine(message, c.Path, version.Side) {
			chosen = append(chosen, version)
		}
	}
	if len(chosen) != 1 {
		return git.Version{}, false
	}
	return chosen[0], true
}

func hasKeptLine(message, path, side string) bool {
	const from = " from "
	for line := range strings.Lines(message) {
		line = lineMarks.ReplaceAllString(strings.TrimSpace(line), "")
		for _, sentence := range readings(line) {
			verb, rest, _ := strings.Cut(sentence, " ")
			at := strings.LastIndex(rest, from)
			if at < 0 || !slices.Contains(readings(strings.ToLower(verb)), "kept") {
				continue
			}
			if slices.Contains(readings(rest[:at]), path) && slices.Contains(readings(rest[at+len(from):]), side) {
				return true
			}
		}
	}
	return false
}

// readings returns text, and what is left as each pair of emphasis marks or quotes, or a full stop, is taken off it.
// A path may itself start and end with such a mark, so each of them may be what was meant.
func readings(text string) []string {
	all := []string{text}
	for len(text) > 2 {
		last := text[len(text)-1]
		switch {
		case last == '.':
			text = text[:len(text)-1]
		case last == text[0] && strings.IndexByte("*_`\"'", last) >= 0:
			text = text[1 : len(text)-1]
		default:
			return all
		}
		all = append(all, text)
	}
	return append(all, strings.TrimSuffix(text, "."))
}
