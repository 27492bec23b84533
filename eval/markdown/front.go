package markdown

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/tree"
)

// Front is the YAML front matter of a file.
type Front struct {
	// Start and End bound the YAML, and Body is where the Markdown starts. All are 0 without one.
	Start, End, Body int
	Fields           []Field
}

// Field is a key of the front matter.
type Field struct {
	Key   string
	Value *tree.Node
	// Comment is the one at the end of the value's line.
	Comment string
	// Start and End bound the field's lines.
	Start, End int
}

// ReadFront reads the front matter of text, the content of the file at path.
func ReadFront(path, text string, found *diag.List) Front {
	f := newFile(path, text)
	front := f.frontBounds(found)
	var doc yaml.Node
	// The blank lines keep YAML's line numbers the file's.
	padding := strings.Repeat("\n", strings.Count(text[:front.Start], "\n"))
	if err := yaml.Unmarshal([]byte(padding+text[front.Start:front.End]), &doc); err != nil {
		found.Errorf(f.pos(front.Start), "the front matter is not valid: %v", err)
		return front
	}
	if len(doc.Content) == 0 {
		return front
	}
	fields := doc.Content[0]
	if fields.Kind != yaml.MappingNode || fields.Style == yaml.FlowStyle {
		found.Errorf(f.pos(front.Start), "the front matter must be lines of key: value")
		return front
	}
	seen := map[string]diag.Pos{}
	for i := 0; i < len(fields.Content); i += 2 {
		key, value := fields.Content[i], fields.Content[i+1]
		field := Field{
			Key:     words(key.Value),
			Value:   f.yaml(value),
			Comment: value.LineComment,
			Start:   f.lines[key.Line-1],
			End:     front.End,
		}
		if i+2 < len(fields.Content) {
			field.End = f.lines[fields.Content[i+2].Line-1]
		}
		// Comments and blank lines before the next key are not this field's.
		lines := strings.SplitAfter(text[field.Start:field.End], "\n")
		for last := len(lines) - 1; last > 0 && isBlankOrComment(lines[last]); last-- {
			field.End -= len(lines[last])
		}
		if other, again := seen[field.Key]; again {
			found.Errorf(f.pos(field.Start), "the front matter has %s twice", key.Value).Also = other
		}
		seen[field.Key] = f.pos(field.Start)
		front.Fields = append(front.Fields, field)
	}
	return front
}

func isBlankOrComment(line string) bool { return strings.TrimSpace(line) == "" || line[0] == '#' }

func (f *file) frontBounds(found *diag.List) Front {
	start := 0
	for i := range f.lines {
		line := strings.TrimSpace(f.line(i))
		switch {
		case start == 0 && line == "---":
			start = f.lineEnd(i)
		case start == 0 && line != "":
			return Front{}
		case line == "---" || line == "...":
			return Front{Start: start, End: f.lines[i], Body: f.lineEnd(i)}
		case strings.HasPrefix(line, "#") && startsPhase(line):
			// If an unclosed front matter were read as text, its status would be lost and a draft could run.
			if strings.Contains(strings.ToLower(f.text[start-1:f.lines[i]]), "\nstatus:") {
				found.Errorf(f.pos(start-1), "the front matter is not closed with ---")
			}
			return Front{}
		}
	}
	return Front{}
}

func (f *file) yaml(n *yaml.Node) *tree.Node {
	pos := diag.Pos{File: f.path, Line: n.Line, Column: n.Column}
	switch {
	case n.Tag == "!!null":
		return nil
	case n.Kind == yaml.SequenceNode:
		return tree.List(pos)
	case n.Kind != yaml.MappingNode:
		return tree.String(pos, strings.TrimSpace(n.Value))
	}
	fields := tree.Struct(pos)
	for i := 0; i < len(n.Content); i += 2 {
		fields.With(n.Content[i].Value, f.yaml(n.Content[i+1]))
	}
	return fields
}

// frontKeys are the plan's fields that front matter can set, by their keys in lower-case words.
var frontKeys = map[string]string{
	"status": "status", "source spec": "sourceSpec", "sourcespec": "sourceSpec", "approved": "approved",
	"gate profile": "gateProfile", "gateprofile": "gateProfile", "model": "model", "effort": "effort",
}

// Name returns the plan's field that the key stands for, or "".
func (f Field) Name() string { return frontKeys[f.Key] }

// Data returns the value, with a status in the schema's spelling.
func (f Field) Data() *tree.Node {
	if text := []rune(strings.ToLower(f.Value.Text())); f.Name() == "status" && len(text) > 0 {
		return tree.String(f.Value.Pos(), strings.ToUpper(string(text[:1]))+string(text[1:]))
	}
	return f.Value
}
