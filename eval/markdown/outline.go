package markdown

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// section is a heading with all that follows it, up to the next heading of any level.
type section struct {
	level         int
	title, anchor string
	role          role
	// start is the heading's offset, and body that of the text below it.
	start, body, end int
	blocks           []ast.Node
}

// role is what a section with a known title is for.
type role string

const (
	create, edit, optional, remove role = "create", "edit", "optional", "delete"
	subject, body                  role = "subject", "body"
	required                       role = "required"
)

var roles = map[string]role{
	"planned files to create": create, "files to create": create,
	"planned files to edit": edit, "files to edit": edit, "planned files to modify": edit, "files to modify": edit,
	"optional files that may be edited": optional, "optional files to edit": optional, "optional files": optional,
	"planned files to delete": remove, "files to delete": remove,
	"commit subject": subject, "commit body": body, "required commands": required,
}

// roleOf returns the role that a title names, despite a remark after it or one wrong letter.
func roleOf(title string) role {
	title, _, _ = strings.Cut(title, "(")
	title = words(title)
	for name, role := range roles {
		// Only a long name is safe to find at the start of a longer title.
		if (len(name) > 20 && strings.HasPrefix(title, name+" ")) ||
			(len(title) <= len(name)+1 && len(name) <= len(title)+1 && levenshtein.ComputeDistance(title, name) <= 1) {
			return role
		}
	}
	return ""
}

// boldLevel is the level of a bold line that stands for a heading.
const boldLevel = 7

// outline splits the file into sections, from offset on. The first has no heading.
func (f *file) outline(offset int) []*section {
	// Blanking the front matter keeps the offsets the file's.
	source := []byte(strings.Repeat("\n", offset) + f.text[offset:])
	// Only blocks are parsed: paths hold _ and *, which are not markup there.
	doc := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(source))
	sections := []*section{{start: offset, body: offset}}
	open := func(level int, title string, first, last int) {
		title, anchor, _ := strings.Cut(title, "{#")
		anchor, _, _ = strings.Cut(anchor, "}")
		sections = append(sections, &section{
			level: level, title: unwrap(oneLine(title)), anchor: anchor, role: roleOf(title),
			start: f.lines[first], body: f.lineEnd(last),
		})
	}
	for n := doc.FirstChild(); n != nil; n = n.NextSibling() {
		lines := n.Lines()
		if heading, ok := n.(*ast.Heading); ok && lines.Len() > 0 {
			title := f.raw(n)
			first := f.lineAt(lines.At(0).Start)
			last := f.lineAt(lines.At(lines.Len() - 1).Start)
			if strings.HasPrefix(strings.TrimSpace(f.line(first)), "#") && f.lines[first] < lines.At(0).Start {
				open(heading.Level, title, first, last)
				continue
			}
			// Text right above a --- is a heading to Markdown, but seldom to its writer.
			if heading.Level == 1 || (first == last && (startsPhase(title) || roleOf(title) != "")) {
				open(heading.Level, title, first, last+1)
				continue
			}
		}
		current := sections[len(sections)-1]
		current.blocks = append(current.blocks, n)
		for i := 0; isText(n) && i < lines.Len(); i++ {
			at := f.lineAt(lines.At(i).Start)
			if level, title := looseHeading(oneLine(f.line(at))); level > 0 {
				open(level, title, at, at)
				sections[len(sections)-1].blocks = []ast.Node{n}
			}
		}
	}
	for i, s := range sections {
		s.end = len(f.text)
		if i+1 < len(sections) {
			s.end = sections[i+1].start
		}
	}
	return sections
}

// looseHeading reads a line that is a heading to its writer and not to Markdown:
// one with no space after its #, or in bold. The level is 0 for any other.
func looseHeading(line string) (level int, title string) {
	title = strings.TrimLeft(line, "#")
	level = len(line) - len(title)
	if level > 0 && (startsPhase(title) || roleOf(title) != "") {
		return level, title
	}
	bold := strings.TrimSuffix(line, ":")
	if strings.HasPrefix(bold, "**") && unwrap(bold) != bold && roleOf(bold) != "" {
		return boldLevel, bold
	}
	return 0, ""
}

func isText(n ast.Node) bool {
	return n.Kind() == ast.KindParagraph || n.Kind() == ast.KindTextBlock || n.Kind() == ast.KindHeading
}

// raw returns the source of a block that holds text.
func (f *file) raw(n ast.Node) string {
	var b strings.Builder
	for i := range n.Lines().Len() {
		b.WriteString(f.text[n.Lines().At(i).Start:n.Lines().At(i).Stop])
	}
	return b.String()
}

var phasePattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		// Markup and the number of a list item may come before the word.
		lead = `(?i)^[^\pL\pN]*(?:\d+[.)] )?phase[\pZ\pP]*`
		// The number may have a suffix, as in 2.1 or 2a.
		number = `(\d{1,6})((?:\.\d+)*[a-z]?)`
		// The heading ends there, or punctuation sets off the title.
		separator = `(?:\**$|\**[\p{Pd}:.)|]*(?:\*\*)?(?: [\p{Pd}:|]+)? |[\p{Pd}:.)]+)`
	)
	return regexp.MustCompile(lead + number + separator + `(.*)`)
})

// phaseHeading returns the id and title in a heading that starts a phase.
func phaseHeading(heading string) (id, title string) {
	if !strings.Contains(strings.ToLower(heading), "phase") {
		return "", ""
	}
	m := phasePattern().FindStringSubmatch(oneLine(heading))
	if m == nil {
		return "", ""
	}
	number, _ := strconv.Atoi(m[1])
	return phaseID(number) + strings.ToLower(m[2]), unwrap(strings.TrimSpace(m[3]))
}

func startsPhase(heading string) bool {
	id, _ := phaseHeading(heading)
	return id != ""
}

func phaseID(number int) string { return fmt.Sprintf("phase-%02d", number) }
