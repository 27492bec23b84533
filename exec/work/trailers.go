package work

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// entry is a line with the indented lines that continue it.
	entry   = regexp.MustCompile(`.+(?:\n[ \t]+\S.*)*`)
	trailer = regexp.MustCompile(`^[A-Za-z0-9-]+:[ \t]+\S`)
	// evidentTrailer has a key like Signed-off-by, with which no sentence starts.
	evidentTrailer = regexp.MustCompile(`(?i)^[a-z-]+-(?:by|id|to):[ \t]+\S`)
)

// splitTrailers parts a commit's body into its prose and the trailers at its end.
func splitTrailers(body string) (prose string, trailers []string) {
	prose = strings.TrimSpace(body)
	for prose != "" {
		start := max(0, strings.LastIndex(prose, "\n\n"))
		entries := entry.FindAllString(prose[start:], -1)
		if slices.ContainsFunc(entries, func(e string) bool { return !trailer.MatchString(e) }) {
			rest, evident := takeEvidentTrailers(prose[start:])
			return strings.TrimSpace(prose[:start] + rest), append(evident, trailers...)
		}
		trailers = append(entries, trailers...)
		prose = strings.TrimSpace(prose[:start])
	}
	return prose, trailers
}

// takeEvidentTrailers takes out of a paragraph of prose the lines that can only be trailers.
func takeEvidentTrailers(paragraph string) (rest string, trailers []string) {
	var kept []string
	for line := range strings.SplitSeq(paragraph, "\n") {
		if evidentTrailer.MatchString(line) {
			trailers = append(trailers, line)
		} else {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n"), trailers
}
