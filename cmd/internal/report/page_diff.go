package report

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/cmd/internal/trace/show"
)

const diffLineWidth = 500

// diff shows a node's change, file by file.
func (p *page) diff(c *change) {
	// Masked whole, since a private key takes many lines.
	patches := patchesOf(p.Masker.String(c.patch))
	for _, f := range c.files {
		p.printf("<details class=file open><summary><code>%s</code> ", f.path)
		if f.binary {
			p.printf("<small>binary, or over 256 kB</small></summary>")
		} else {
			p.printf("<small><ins>+%d</ins> <del>−%d</del></small></summary>", f.added, f.removed)
		}
		p.patch(patches[f.path])
		p.printf("</details>\n")
	}
	if left := c.count - len(c.shown); left > 0 {
		p.printf("<p class=dim>The diff of %s is left out. ", show.Count(left, "file"))
		p.printf("All of it: <code>git diff %.10s %.10s</code></p>\n", c.record.Start, c.record.Commit)
	}
}

// patchesOf returns the hunks of each path. A path that changed its type has two patches, which are joined.
func patchesOf(patch string) map[string]string {
	patches := map[string]string{}
	for file := range strings.SplitSeq("\n"+patch, "\ndiff --git ") {
		names, body, _ := strings.Cut(file, "\n")
		// With no renames, the two names differ only in their prefixes.
		name := unquote(names[:len(names)/2])
		if hunks := strings.Index(body, "\n@@"); hunks >= 0 {
			body = body[hunks+1:]
		}
		patches[strings.TrimPrefix(name, "a/")] += strings.TrimSuffix(body, "\n") + "\n"
	}
	return patches
}

func (p *page) patch(patch string) {
	if patch == "" {
		return
	}
	p.printf("<pre class=diff>")
	for line := range strings.Lines(patch) {
		tag := markup("span")
		switch line[0] {
		case '+':
			tag = "ins"
		case '-':
			tag = "del"
		case '@':
			tag = "small"
		}
		line = ansi.Truncate(term.Text(strings.TrimSuffix(line, "\n")), diffLineWidth, "…")
		p.room -= len(line) + len("<span></span>")
		p.printf("<%s>%s</%[1]s>", tag, line)
	}
	p.printf("</pre>")
}
