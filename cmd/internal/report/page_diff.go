package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/exec/record"
)

// The bounds of one node's diff. git takes a file over the threshold for a binary one, which bounds what is read.
const (
	diffFiles     = 100
	diffLines     = 2000
	diffLineWidth = 500
	diffThreshold = "core.bigFileThreshold=256k"
)

func (p *page) diffTree(change record.Span, format string, paths ...string) (string, error) {
	return p.Repo.Run(p.ctx, slices.Concat([]string{
		"--literal-pathspecs", "-c", diffThreshold, "diff-tree", "-r", "-z", "--no-renames", format, string(change.Start), string(change.Commit), "--",
	}, paths)...)
}

type changedFile struct {
	path           string
	added, removed int
	binary, shown  bool
}

// diff shows a node's change, file by file.
func (p *page) diff(change record.Span) error {
	if change.Start == change.Commit || change.Start == "" {
		return nil
	}
	stat, err := p.diffTree(change, "--numstat")
	if err != nil || stat == "" {
		return err
	}
	entries, room := strings.Split(strings.TrimSuffix(stat, "\x00"), "\x00"), diffLines
	var files []changedFile
	var paths []string
	for _, entry := range entries[:min(len(entries), diffFiles)] {
		fields := strings.SplitN(entry, "\t", 3)
		f := changedFile{path: fields[2], binary: fields[0] == "-"}
		f.added, _ = strconv.Atoi(fields[0])
		f.removed, _ = strconv.Atoi(fields[1])
		if f.shown = !f.binary && f.added+f.removed <= room && p.room > 0; f.shown {
			room, paths = room-f.added-f.removed, append(paths, f.path)
		}
		files = append(files, f)
	}
	patch := ""
	if len(paths) > 0 {
		if patch, err = p.diffTree(change, "--patch", paths...); err != nil {
			return err
		}
	}
	// Masked whole, since a private key takes many lines.
	patches := patchesOf(p.Masker.String(patch))
	for _, f := range files {
		p.printf("<details class=file open><summary><code>%s</code> ", f.path)
		if f.binary {
			p.printf("<small>binary, or over 256 kB</small></summary>")
		} else {
			p.printf("<small><ins>+%d</ins> <del>−%d</del></small></summary>", f.added, f.removed)
		}
		p.patch(patches[f.path])
		p.printf("</details>\n")
	}
	if left := len(entries) - len(paths); left > 0 {
		p.printf("<p class=dim>The diff of %s is left out. All of it: <code>git diff %.10s %.10s</code></p>\n", show.Count(left, "file"), change.Start, change.Commit)
	}
	return nil
}

// patchesOf returns the hunks of each path. A path that changed its type has two patches, which are joined.
func patchesOf(patch string) map[string]string {
	patches := map[string]string{}
	for file := range strings.SplitSeq("\n"+patch, "\ndiff --git ") {
		names, body, _ := strings.Cut(file, "\n")
		// With no renames, the two names differ only in their prefixes.
		name := names[:len(names)/2]
		if unquoted, err := strconv.Unquote(name); err == nil {
			name = unquoted
		}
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
