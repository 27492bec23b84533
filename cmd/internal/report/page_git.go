package report

import (
	"slices"
	"strconv"
	"strings"

	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/view"
)

// The bounds of one node's diff. git takes a file over the threshold for a binary one, which bounds what is read.
const (
	diffFiles     = 100
	diffLines     = 2000
	diffThreshold = "core.bigFileThreshold=256k"
)

// change is what a finished node left, or why that cannot be read.
type change struct {
	record *record.Record
	err    error
	// files are the first of count, and shown names those within the bounds.
	files []changedFile
	count int
	shown []string
	patch string
}

type changedFile struct {
	path           string
	added, removed int
	binary         bool
}

// readChanges returns the change of each of the nodes, with no patch yet.
func (p *page) readChanges(nodes []*view.Node) []*change {
	var changes, differing []*change
	for _, n := range nodes {
		c := &change{}
		if n.Result != nil {
			c.record, c.err = record.Load(p.Repo, n.Result.Record)
		}
		changes = append(changes, c)
		if c.record != nil && c.record.Start != "" && c.record.Start != c.record.Commit {
			differing = append(differing, c)
		}
	}
	p.diffTree(differing, (*change).readStat, "--numstat")
	return changes
}

func (c *change) readStat(stat string) {
	room := diffLines
	for line := range strings.Lines(stat) {
		c.count++
		if c.count > diffFiles {
			continue
		}
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 3)
		f := changedFile{path: unquote(fields[2]), binary: fields[0] == "-"}
		f.added, _ = strconv.Atoi(fields[0])
		f.removed, _ = strconv.Atoi(fields[1])
		if !f.binary && f.added+f.removed <= room {
			room -= f.added + f.removed
			c.shown = append(c.shown, f.path)
		}
		c.files = append(c.files, f)
	}
}

// readPatch reads the patch of the first change, and with it those of the next small ones.
func (p *page) readPatch(changes []*change) {
	keep := func(c *change, patch string) { c.patch = patch }
	first := changes[0]
	switch {
	case p.room <= 0:
		first.shown, first.patch = nil, ""
	case len(first.shown) == 0 || first.patch != "":
	case len(first.shown) < first.count:
		p.diffTree(changes[:1], keep, append([]string{"--patch", "--"}, first.shown...)...)
	default:
		var whole []*change
		files := 0
		for _, c := range changes {
			if files+len(c.shown) > diffFiles {
				break
			}
			if c.count > 0 && len(c.shown) == c.count {
				whole = append(whole, c)
				files += c.count
			}
		}
		p.diffTree(whole, keep, "--patch")
	}
}

// diffTree hands each change its diff. One git process makes them all.
func (p *page) diffTree(changes []*change, use func(*change, string), args ...string) {
	// git repeats a line that names no commit, and no line of a diff looks like this one.
	const end = "~"
	var request []string
	for _, c := range changes {
		request = append(request, string(c.record.Commit)+" "+string(c.record.Start), end)
	}
	if len(changes) == 0 {
		return
	}
	out, err := p.Repo.RunLines(p.ctx, request, slices.Concat([]string{
		"--literal-pathspecs", "-c", diffThreshold, "diff-tree", "--stdin", "--no-commit-id", "-r", "--no-renames",
	}, args)...)
	from, at := 0, 0
	for line := range strings.Lines(out) {
		at += len(line)
		if line == end+"\n" && len(changes) > 0 {
			use(changes[0], out[from:at-len(line)])
			changes = changes[1:]
			from = at
		}
	}
	if err != nil && len(changes) > 0 && p.ctx.Err() == nil {
		// A lost object spoils only its own node's diff.
		changes[0].err = err
		p.diffTree(changes[1:], use, args...)
	}
}

// unquote reads a path as git prints it.
func unquote(path string) string {
	if unquoted, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		return unquoted
	}
	return path
}
