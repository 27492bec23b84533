package markdown

import (
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// checkUnlisted reports what looks like a planned file and was not read as one. The
// first section is a file list with the given paths, and the rest is what follows it.
func (r *reader) checkUnlisted(sections []*section, paths []string) {
	list, read := sections[0], map[string]bool{}
	for _, name := range paths {
		read[name] = true
	}
	for _, s := range sections {
		// Headings such as "#### Tests" group the files of the list above them.
		if s != list && (s.role != "" || s.level <= list.level) {
			return
		}
		ofFile := false
		for i := r.lineAt(s.body); i < len(r.lines) && r.lines[i] >= s.body && r.lines[i] < s.end; i++ {
			names, marked := namesIn(r.line(i))
			if indented := strings.TrimLeft(r.line(i), " \t") != r.line(i); !indented && marked {
				ofFile = len(names) > 0 && read[names[0]]
			} else if indented && ofFile {
				continue // a remark on that file
			}
			at := slices.IndexFunc(names, func(name string) bool { return !read[name] })
			if at >= 0 && (marked || inCode(s, r.lines[i], r.lineEnd(i))) {
				r.warnf(r.lines[i], "%s is passed on as text, and is not a planned file; "+
					"write one flat list, with one path to an item", names[at])
				return
			}
		}
		if s == list && len(paths) == 0 && r.namesFilesInProse(s) {
			r.warnf(s.start, "this section has no list, so it plans no file; write one path to an item, or (none)")
			return
		}
	}
}

// namesFilesInProse reports whether a section has no list, and still mentions a file.
func (r *reader) namesFilesInProse(s *section) bool {
	text := oneLine(r.text[s.body:s.end])
	isFile := func(word string) bool { return fileName(word) != "" }
	return !slices.ContainsFunc(s.blocks, isList) && !isNone(text) && slices.ContainsFunc(strings.Fields(text), isFile)
}

func isList(n ast.Node) bool { return n.Kind() == ast.KindList }

func inCode(s *section, start, end int) bool {
	i, _ := slices.BinarySearchFunc(s.blocks, end, func(n ast.Node, end int) int { return n.Pos() - end })
	if i == 0 {
		return false
	}
	n := s.blocks[i-1]
	isCode := n.IsRaw() && n.Kind() != ast.KindHTMLBlock
	return isCode && n.Lines().Len() > 0 && start < n.Lines().At(n.Lines().Len()-1).Stop
}

// namesIn returns the files that a line starts with, and whether it is an item, a row or a quote.
func namesIn(line string) (names []string, marked bool) {
	for _, word := range strings.Fields(line) {
		name := fileName(word)
		switch {
		case name != "" && word[0] != '(':
			names = append(names, name)
			marked = marked || word[0] == '|'
			if strings.HasSuffix(word, ":") {
				return names, marked
			}
		case names == nil && strings.Trim(word, "-*+|>•.)0123456789") == "":
			marked = true
		case names == nil || !joinsNames(word):
			return names, marked
		}
	}
	return names, marked
}

// joinsNames reports whether a word can stand between two files of one item.
func joinsNames(word string) bool {
	return word == "->" || slices.Contains([]string{"and", "", "new"}, strings.Trim(word, "(),/&+→>"))
}

// fileName returns word without its markup if it ends like a file's name, or else "".
func fileName(word string) string {
	if _, span, ok := strings.Cut(word, "`"); ok {
		word, _, _ = strings.Cut(span, "`")
	}
	word = unwrap(strings.Trim(strings.TrimRight(word, ".,;:"), `|"`))
	ext := strings.TrimPrefix(path.Ext(word), ".")
	isExtension := ext != "" && ext == words(ext) && ext[0] > '9'
	if !isExtension || strings.ContainsAny(word, `(\*`) || word == "e.g" || word == "i.e" {
		return ""
	}
	return word
}

// checkLabels reports a value that shares a line with a label, where it is not read.
func (r *reader) checkLabels(s *section) {
	check := func(i int) {
		label, value, _ := strings.Cut(r.line(i), ":")
		role := roleOf(label)
		if role != "" && role != required && !strings.Contains(label, "(") && !isNone(oneLine(value)) {
			r.warnf(r.lines[i], "phax reads this only below a heading of its own; "+
				"put it on the lines after ### %s", strings.Trim(label, "#*-_ "))
		}
		if second, _, ok := strings.Cut(value, ":"); ok && strings.HasPrefix(words(label), "recommended ") {
			second = words(second)
			if strings.HasSuffix(second, " effort") || strings.HasSuffix(second, " model") {
				r.warnf(r.lines[i], "phax reads only the first recommendation on a line; "+
					"give the model and the effort a line each")
			}
		}
	}
	check(r.lineAt(s.start))
	r.eachText(s, func(n ast.Node, _ int) {
		for i := range n.Lines().Len() {
			if start := n.Lines().At(i).Start; start >= s.body && start < s.end {
				check(r.lineAt(start))
			}
		}
	})
}
