package source

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/errors"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/tree"
)

// explainSyntax reports the first syntax error only, since the rest follow from it.
func explainSyntax(path, text string, err error, found *diag.List) {
	e := errors.Errors(err)[0]
	pos, message := places(path, e)[0], sentence(e)
	lines := strings.Split(text, "\n")
	line := lines[max(0, min(pos.Line, len(lines))-1)]
	suggestion := ""
	dashed := regexp.MustCompile(`(?:^|[\s{,])(\w+(?:-\w+)+):`).FindStringSubmatchIndex(line)
	if dashed != nil && dashed[2] < pos.Column && pos.Column <= dashed[1] {
		message = "a label with a dash needs quotes"
		suggestion = tree.Quote(line[dashed[2]:dashed[3]])
	}
	// CUE takes "name = x" for the start of an alias, and fails only at the next field.
	at := regexp.MustCompile(`(?m)^\w+ *= *["\d[{]`).FindStringIndex(text)
	if at != nil && strings.HasPrefix(message, "expected") {
		if before := strings.Count(text[:at[0]], "\n"); before < pos.Line && strings.Count(text[:at[0]], `"""`)%2 == 0 {
			pos.Line = before + 1
			pos.Column = strings.IndexByte(text[at[0]:], '=') + 1
			message = "a field takes a colon, not ="
		}
	}
	switch {
	case strings.HasPrefix(strings.TrimSpace(line), "# ") && strings.HasPrefix(message, "expected"):
		message = "a comment starts with //, not #"
	case message == "string literal not terminated":
		message = `this string is not closed on its line; text of several lines goes between lines of """`
	case message == "unknown escape sequence":
		message += `; write \\ for a backslash, or use a raw string: #"…"#`
	case strings.HasPrefix(message, "non-matching whitespace"):
		message = `every line of this string must be indented at least as its closing """ is, ` +
			`with the same tabs or spaces`
	case strings.Contains(line, "@embed(") && strings.Contains(line, "../"):
		message = "an embedded file must be in this file's folder or below it"
	case strings.Contains(text, "\n<<<<<<< ") || strings.HasPrefix(text, "<<<<<<< "):
		message = "the file holds the markers of a merge conflict"
	case strings.HasPrefix(strings.TrimSpace(text), "```"):
		message = "the file starts with a Markdown code fence; remove the fence lines"
	case strings.ContainsAny(message, "“”‘’"):
		message = `typographic quotes are not quotes in CUE or JSON; type "`
	case strings.Contains(message, "U+00A0"):
		message = "this is a no-break space; type a plain one"
	}
	found.Errorf(pos, "%s", message).Suggest(suggestion)
}

// explain reports CUE's errors, one for each value.
func explain(path string, v cue.Value, err error, found *diag.List) {
	usualImports := []string{"strings", "list", "math", "regexp", "strconv"}
	seen := map[string]bool{}
	for _, e := range errors.Errors(err) {
		field, message := strings.Join(e.Path(), "."), sentence(e)
		// The header of a list of failed alternatives says nothing itself.
		if strings.Contains(message, "errors in empty disjunction") || (field != "" && seen[field]) {
			continue
		}
		seen[field] = true
		at := places(path, e)
		if at[0].Line == 0 && v.Exists() {
			if pos := v.LookupPath(cue.ParsePath(field)).Pos(); field != "" && pos.IsValid() {
				at[0] = tree.Position(pos)
			}
		}
		format, args := e.Msg()
		switch {
		case format == "reference %q not found" && slices.Contains(usualImports, fmt.Sprint(args[0])):
			found.Errorf(at[0], "%s is not imported; start the file with import %[1]q", args[0])
		case format == "reference %q not found":
			found.Errorf(at[0], "%s is not defined", args[0]).Suggest(tree.Quote(fmt.Sprint(args[0])))
		case strings.HasPrefix(format, "conflicting values") && len(at) > 1 && field != "":
			found.Errorf(at[len(at)-1], "%s has %s", field, message).Also = at[len(at)-2]
		case strings.HasPrefix(format, "incomplete value"):
			found.Errorf(at[0], "%s has no single value (it is %v); write one, or for a @tag pass -t", field, args[0])
		case strings.Contains(message, "non-concrete value"):
			found.Errorf(at[0], "%s uses a field that has no single value; write one, or for a @tag pass -t", field)
		case field != "":
			found.Errorf(at[0], "%s: %s", field, message)
		default:
			found.Errorf(at[0], "%s", message)
		}
	}
}

// sentence returns an error's message without its path, at a length that can be read.
func sentence(e errors.Error) string {
	const maxBytes = 300
	text := strings.TrimPrefix(errors.String(e), strings.Join(e.Path(), ".")+": ")
	if len(text) > maxBytes {
		return strings.ToValidUTF8(text[:maxBytes], "") + "…"
	}
	return text
}

// places returns an error's positions in users' files, and at least one.
func places(path string, e errors.Error) []diag.Pos {
	var at []diag.Pos
	for _, pos := range errors.Positions(e) {
		if name := pos.Filename(); filepath.IsAbs(name) && !strings.Contains(name, "/cue.mod/gen/phax.dev/") {
			at = append(at, tree.Position(pos))
		}
	}
	if len(at) == 0 {
		return []diag.Pos{{File: path}}
	}
	return at
}
