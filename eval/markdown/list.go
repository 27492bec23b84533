package markdown

import (
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"phax.dev/phax/eval/tree"
)

// itemParser splits an item of a list into its values and the remark after them.
type itemParser func(item string) (values []string, remark string)

// entries returns what parse finds in the items of a section's list. The rest of
// the section comes back as notes, since the agent should read remarks too.
func (r *reader) entries(s *section, parse itemParser) (entries []*tree.Node, notes []string) {
	var remarks []string
	from := s.body
	take := func(item string, start, last int) {
		item = oneLine(item)
		for _, box := range []string{"[ ] ", "[x] ", "[X] ", "• "} {
			item = strings.TrimPrefix(item, box)
		}
		values, remark := parse(item)
		if isNone(item) {
			values, remark = nil, ""
		} else if len(values) == 0 {
			r.warnf(start, "phax finds no path in this item, and passes it on as text; put a path in backticks")
			return
		}
		for _, value := range values {
			entries = append(entries, tree.String(r.pos(start), value))
		}
		if remark != "" {
			remarks = append(remarks, "- "+item)
		}
		notes = append(notes, r.text[from:max(from, r.lines[r.lineAt(start)])])
		from = r.lineEnd(r.lineAt(last))
	}
	listed := slices.ContainsFunc(s.blocks, isList)
	ended := false
	r.eachText(s, func(n ast.Node, depth int) {
		lines := n.Lines()
		first, last := lines.At(0).Start, lines.At(lines.Len()-1).Start
		switch {
		case ended || first >= s.end:
		case depth == 1 && n.PreviousSibling() == nil:
			take(r.raw(n), first, last)
		case depth > 0:
		case from > s.body:
			// A list after the closing paragraph is part of that remark.
			ended = true
		case !listed:
			for i := range lines.Len() {
				start := lines.At(i).Start
				line := oneLine(r.text[start:lines.At(i).Stop])
				if start >= s.body && start < s.end && isBareItem(line) {
					take(line, start, start)
				}
			}
		}
	})
	if len(remarks) > 0 {
		notes = append(notes, "Remarks under \""+strings.ToLower(s.title)+"\":\n\n"+strings.Join(remarks, "\n"))
	}
	return entries, append(notes, r.text[min(from, s.end):s.end])
}

// isBareItem reports whether a line outside any list is meant as an item.
func isBareItem(line string) bool {
	return isNone(line) || strings.HasPrefix(line, "`") || strings.HasPrefix(line, "•") || !strings.Contains(line, " ")
}

func isNone(item string) bool {
	item = strings.ToLower(strings.TrimLeft(item, "(*_` "))
	first, _, _ := strings.Cut(item, " ")
	return slices.Contains([]string{"none", "n/a", "nothing"}, strings.TrimRight(first, ").,;:*_`")) ||
		(words(item) == "" && !strings.Contains(item, "*"))
}

// cutRemark splits bare text where a remark starts.
func cutRemark(text string) (value, remark string) {
	end := len(text)
	for _, mark := range []string{" (", " —", " –", " - ", " -- ", ": ", " # ", " <!--"} {
		if i := strings.Index(text[:end], mark); i >= 0 {
			end = i
		}
	}
	return text[:end], strings.TrimSpace(text[end:])
}

// spansIn returns the spans in backticks that start an item, as in "`a`, `b` and `c`: why".
func spansIn(item string) (spans []string, remark string) {
	remark = item
	for rest := strings.TrimLeft(item, "*_["); strings.HasPrefix(rest, "`"); {
		span, after, closed := strings.Cut(rest[1:], "`")
		if !closed || strings.TrimSpace(span) == "" {
			break
		}
		spans = append(spans, strings.TrimSpace(span))
		remark = strings.Trim(after, "*_., ")
		rest = strings.TrimPrefix(strings.TrimLeft(after, "*_,+& "), "and ")
	}
	return spans, remark
}

func commandsIn(item string) (commands []string, remark string) {
	if spans, remark := spansIn(item); spans != nil {
		return spans, remark
	}
	command, remark := cutRemark(item)
	return []string{unwrap(command)}, remark
}

func pathsIn(item string) (paths []string, remark string) {
	if spans, remark := spansIn(item); spans != nil {
		return spans, remark
	}
	value, remark := cutRemark(item)
	if label, _, isLink := strings.Cut(value, "]("); isLink && strings.HasPrefix(label, "[") {
		return []string{label[1:]}, remark
	}
	inner := unwrap(value)
	if !strings.HasPrefix(inner, "/") && !strings.HasSuffix(inner, "/") && strings.Contains(inner, ".") {
		value = inner
	}
	value = strings.Trim(strings.ReplaceAll(value, `\_`, "_"), `"“”`)
	fields := strings.Fields(value)
	for i, field := range fields {
		fields[i] = strings.TrimRight(field, ",;:.")
	}
	isFile := func(text string) bool { return path.Ext(text) != "" || strings.HasSuffix(text, "/") }
	switch {
	case slices.Contains(fields, "") || len(fields) == 0 || strings.HasPrefix(value, "("):
		return nil, item
	case len(fields) == 1 || (strings.Count(value, ", ") == len(fields)-1 && isFile(fields[0])):
		return fields, remark
	case isFile(fields[0]):
		return fields[:1], item
	case strings.Contains(value, "`"):
		paths, _ = spansIn(item[strings.IndexByte(item, '`'):])
		return paths, item
	case isFile(fields[len(fields)-1]) && (strings.Contains(fields[0], "/") || len(fields) == 2):
		return []string{value}, remark
	}
	return nil, item
}
