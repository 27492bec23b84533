package export

import (
	"strings"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/providers/transcript"
)

func (e *exporter) markdown() error {
	e.printf("# %s\n\n", inline(e.doc.Title))
	for _, row := range show.Overview(e.doc.Summary(e.doc.Price)) {
		e.printf("- **%s:** %s\n", row[0], inline(row[1]))
	}
	var source string
	return e.doc.Each(e.ctx, func(i int, step transcript.Step) error {
		if name := e.newSource(i, &source); name != "" {
			e.printf("\n## %s\n", inline(name))
		}
		e.printf("\n### %d. %s\n", i+1, inline(show.Label(step)))
		if facts := show.Facts(step); len(facts) > 0 {
			e.printf("\n%s\n", inline(strings.Join(facts, " · ")))
		}
		if note := e.notes[i]; note != "" {
			e.printf("\n> **Note:** %s\n", inline(note))
		}
		// Even prose is fenced: rendered, an agent's image link would be fetched and its HTML obeyed.
		if body := strings.TrimRight(term.Text(show.Body(step)), "\n"); body != "" {
			fence := fenceFor(body)
			e.printf("\n%stext\n%s\n%s\n", fence, body, fence)
		}
		return nil
	})
}

func fenceFor(body string) string {
	longest, run := 2, 0
	for _, c := range []byte(body) {
		run++
		if c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", longest+1)
}

func inline(s string) string {
	var b strings.Builder
	for _, r := range term.Line(s) {
		if strings.ContainsRune("\\`*_[]<>&#|~", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
