package export

import (
	_ "embed"
	"html"
	"strings"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/providers/transcript"
)

//go:embed page.css
var css string

const pageStart = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>
%s</style>
<header>
<h1>%[1]s</h1>
<dl>
`

const pageFilters = `</dl>
</header>
<nav>
<label><input type="radio" name="show" id="all" checked> Everything</label>
<label><input type="radio" name="show" id="talk"> Conversation</label>
<label><input type="radio" name="show" id="errors"> Errors</label>
<label><input type="radio" name="show" id="noted"> Notes</label>
</nav>
<main>
`

func escape(s string) string { return html.EscapeString(term.Text(s)) }

// html writes one page with no script and nothing to fetch.
func (e *exporter) html() error {
	e.printf(pageStart, escape(e.doc.Title), css)
	for _, row := range show.Overview(e.doc.Summary(e.doc.Price)) {
		e.printf("<dt>%s</dt><dd>%s</dd>\n", row[0], escape(row[1]))
	}
	e.printf(pageFilters)
	var source string
	err := e.doc.Each(e.ctx, func(i int, step transcript.Step) error {
		if name := e.newSource(i, &source); name != "" {
			e.printf("<h2>%s</h2>\n", escape(name))
		}
		class := step.Kind.String()
		open := ""
		note := e.notes[i]
		if step.Error {
			class += " error"
		}
		if step.Agent != "" {
			class += " sub"
		}
		if note != "" {
			class += " noted"
		}
		if step.Kind == transcript.User || step.Kind == transcript.Assistant || step.Error || note != "" {
			open = " open"
		}
		facts := strings.Join(show.Facts(step), " · ")
		e.printf(`<details id="s%d" class="%s"%s><summary><a href="#s%[1]d">%[1]d</a>`, i+1, class, open)
		e.printf("<b>%s</b><span>%s</span>", escape(show.Label(step)), escape(step.Summary()))
		e.printf("<small>%s</small></summary>", escape(facts))
		if note != "" {
			e.printf("<aside>%s</aside>", escape(note))
		}
		e.printf("<pre>%s</pre></details>\n", escape(strings.TrimRight(show.Body(step), "\n")))
		return nil
	})
	e.printf("</main>\n</html>\n")
	return err
}
