// Package show puts transcripts into words, the same way for every output.
package show

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/providers/transcript"
)

// Label names a step in a word or two: who spoke, or which tool.
func Label(step transcript.Step) string {
	switch step.Kind {
	case transcript.ToolCall:
		return "→ " + term.Line(cmp.Or(step.Tool, "tool"))
	case transcript.ToolResult:
		if step.Error {
			return "✗ " + term.Line(cmp.Or(step.Tool, "tool"))
		}
		return "← " + term.Line(cmp.Or(step.Tool, "tool"))
	}
	if step.Error {
		return "✗ " + step.Kind.String()
	}
	return step.Kind.String()
}

// Line is step i on one line of plain output.
func Line(i int, step transcript.Step) string {
	clock := ""
	if !step.Time.IsZero() {
		clock = step.Time.Local().Format("15:04:05  ")
	}
	return fmt.Sprintf("%5d  %s%-14s %s", i+1, clock, Marks(step)+Label(step), term.Line(step.Summary()))
}

// Marks flags a fork, and a sub-agent's step.
func Marks(step transcript.Step) (marks string) {
	if step.Fork {
		marks += "↳ "
	}
	if step.Agent != "" {
		marks += "│ "
	}
	return marks
}

// Facts lists what is known about a step besides its text.
func Facts(step transcript.Step) []string {
	var facts []string
	if !step.Time.IsZero() {
		facts = append(facts, Clock(step.Time))
	}
	if step.Model != "" {
		facts = append(facts, term.Line(step.Model))
	}
	if step.Agent != "" {
		facts = append(facts, "sub-agent "+term.Line(step.Agent))
	}
	if step.Fork {
		facts = append(facts, "starts a fork")
	}
	return facts
}

// Body is a step's text for reading: a call's arguments come one by one, free of JSON's escapes.
func Body(step transcript.Step) string {
	if step.Kind != transcript.ToolCall || !strings.HasPrefix(step.Text, "{") || !json.Valid([]byte(step.Text)) {
		return step.Text
	}
	var lines []string
	dec := json.NewDecoder(strings.NewReader(step.Text))
	for _, _ = dec.Token(); dec.More(); {
		key, _ := dec.Token()
		var raw json.RawMessage
		_ = dec.Decode(&raw)
		var value string
		if raw[0] != '"' || json.Unmarshal(raw, &value) != nil {
			value = string(raw)
			if indented := new(bytes.Buffer); len(raw) > 60 && json.Indent(indented, raw, "", "  ") == nil {
				value = indented.String()
			}
		}
		if strings.Contains(value, "\n") {
			lines = append(lines, fmt.Sprintf("%s:\n%s", key, term.Indent(value, "  ")))
		} else {
			lines = append(lines, fmt.Sprintf("%s: %s", key, value))
		}
	}
	return strings.Join(lines, "\n")
}

// Query finds steps. "is:error", "is:fork" and "is:KIND" match on what a step is;
// anything else is text to look for, in any case, in its text and its tool's name.
type Query string

// Matches reports whether step i of t is one. It reads the text only if it must.
func (q Query) Matches(t *transcript.Transcript, i int) (bool, error) {
	head := t.Head(i)
	want := strings.ToLower(string(q))
	if is, ok := strings.CutPrefix(want, "is:"); ok {
		marked := is == "error" && head.Error || is == "fork" && head.Fork
		return marked || strings.HasPrefix(head.Kind.String(), is), nil
	}
	if strings.Contains(strings.ToLower(head.Tool), want) {
		return true, nil
	}
	step, err := t.Step(i)
	if strings.ContainsAny(want, "\"\\\t\n") {
		step.Text = Body(step) // JSON escapes these
	}
	return strings.Contains(strings.ToLower(step.Text), want), err
}
