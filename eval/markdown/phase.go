package markdown

import (
	"cmp"
	"strings"

	"github.com/yuin/goldmark/ast"

	"phax.dev/phax/eval/tree"
)

// phase reads a phase from its own section and those below it.
func (r *reader) phase(group []*section, id, title string) *tree.Node {
	head := group[0]
	at := r.pos(head.start)
	phase := tree.Struct(at).With("title", r.value(head.start, title))
	files, commit := tree.Struct(at), tree.Struct(at)
	var prompt []string
	seen := map[role]int{}
	once := func(what role, offset int) bool {
		first, again := seen[what]
		if again {
			d := r.found.Errorf(r.pos(offset),
				"%s has this on line %d already; is the heading of a phase missing or mistyped?",
				id, r.pos(first).Line)
			d.Also = r.pos(first)
		}
		seen[what] = offset
		return !again
	}
	for i, s := range group {
		r.checkLabels(s)
		switch {
		case s.role == "":
			from, text := s.start, ""
			if s == head {
				from = s.body
			}
			for _, line := range r.recommendations(s) {
				if once(line.field, line.start) {
					phase.With(string(line.field), r.value(line.start, line.value))
				}
				text += r.text[from:line.start]
				from = line.end
			}
			prompt = append(prompt, text+r.text[from:s.end])
		case !once(s.role, s.start):
		case s.role == subject:
			first, rest, _ := strings.Cut(r.message(s), "\n\n")
			commit.With("subject", r.value(s.body, unwrap(oneLine(first))))
			prompt = append(prompt, rest)
		case s.role == body:
			commit.With("body", r.value(s.body, r.message(s)))
		default:
			paths, notes := r.entries(s, pathsIn)
			list := tree.List(r.pos(s.start), paths...)
			r.checkUnlisted(group[i:], list.Texts())
			files.With(string(s.role), list)
			prompt = append(prompt, notes...)
		}
	}
	text := paragraphs(prompt)
	if text == "" && (len(group) == 1 || title == "") {
		r.found.Errorf(at, "%s has no text to tell an agent what to do", id)
	}
	return phase.With("prompt", tree.String(at, cmp.Or(text, title, id))).With("files", files).With("commit", commit)
}

// message returns a section's text, without a fence that encloses all of it.
func (r *reader) message(s *section) string {
	text := trim(r.text[s.body:s.end])
	if len(s.blocks) > 0 && s.blocks[0].Kind() == ast.KindFencedCodeBlock {
		code := r.raw(s.blocks[0])
		if strings.Count(text, "\n") <= strings.Count(code, "\n")+1 {
			return trim(code)
		}
	}
	return text
}

// recommendation is a line such as "**Recommended model:** sonnet".
type recommendation struct {
	field      role
	value      string
	start, end int
}

func (r *reader) recommendations(s *section) []recommendation {
	var all []recommendation
	r.eachText(s, func(n ast.Node, _ int) {
		for i := range n.Lines().Len() {
			at := r.lineAt(n.Lines().At(i).Start)
			label, value, _ := strings.Cut(r.line(at), ":")
			field, ok := strings.CutPrefix(words(label), "recommended ")
			// Further down, a bare **Model:** is more likely about the code.
			ok = ok || (n == s.blocks[0] && strings.Contains(label, "**") && startsPhase(s.title))
			if ok && (field == "model" || field == "effort") && r.lines[at] >= s.body && r.lines[at] < s.end {
				all = append(all, recommendation{role(field), recommended(field, value), r.lines[at], r.lineEnd(at)})
			}
		}
	})
	return all
}

// recommended returns the id or level in the rest of such a line.
func recommended(field, text string) string {
	text, _ = cutRemark(oneLine(strings.NewReplacer("*", "", "`", "", "__", "", `"`, "").Replace(text)))
	text = strings.TrimRight(text, `.,;\ `)
	first, _, _ := strings.Cut(text, " ")
	first = strings.TrimRight(first, ".,;")
	switch {
	case field == "effort":
		return strings.ToLower(first)
	case strings.ContainsAny(first, "-/"):
		return first
	}
	// A name as people say it, such as "Claude Sonnet 5".
	return tree.Slug(text)
}

// eachText visits the paragraphs of a section, with the depth of lists around each.
// Code and quotes are not its own words.
func (r *reader) eachText(s *section, visit func(n ast.Node, depth int)) {
	var walk func(n ast.Node, depth int)
	walk = func(n ast.Node, depth int) {
		if isText(n) && n.Lines().Len() > 0 {
			visit(n, depth)
		}
		if n.Kind() == ast.KindListItem {
			depth++
		} else if n.Kind() != ast.KindList {
			return
		}
		for child := n.FirstChild(); child != nil; child = child.NextSibling() {
			walk(child, depth)
		}
	}
	for _, block := range s.blocks {
		walk(block, 0)
	}
}
