// Package diag describes what is wrong with a file, and where.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Pos is a place in a file. Line and Column count from 1, and are 0 if unknown.
type Pos struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Severity says whether a finding stops phax.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Diagnostic is one finding.
type Diagnostic struct {
	Pos
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Suggestion is what was probably meant, as it would be typed.
	Suggestion string `json:"suggestion,omitempty"`
	// Source is the line at Pos.
	Source string `json:"source,omitempty"`
	// Caret is the line that points into Source.
	Caret string `json:"-"`
	// Also is the other place involved, as in a conflict.
	Also Pos `json:"also,omitzero"`

	format string
}

// Suggest sets the "did you mean".
func (d *Diagnostic) Suggest(text string) *Diagnostic {
	d.Suggestion = text
	return d
}

// String returns the finding as a compiler would print it.
func (d *Diagnostic) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s: %s", d.Pos, d.Severity, d.Message)
	if d.Source != "" {
		fmt.Fprintf(&b, "\n    %s\n    %s", d.Source, d.Caret)
	}
	if d.Also.File != "" {
		fmt.Fprintf(&b, "\n    see also %s", d.Also)
	}
	if d.Suggestion != "" {
		fmt.Fprintf(&b, "\n    did you mean %s?", d.Suggestion)
	}
	return b.String()
}

// List is a list of findings. As an error, it holds at least one Error.
type List []*Diagnostic

// Errorf adds an error.
func (l *List) Errorf(pos Pos, format string, args ...any) *Diagnostic {
	return l.Add(Error, pos, format, args...)
}

// Add adds a finding.
func (l *List) Add(severity Severity, pos Pos, format string, args ...any) *Diagnostic {
	d := &Diagnostic{Pos: pos, Severity: severity, Message: fmt.Sprintf(format, args...), format: format}
	*l = append(*l, d)
	return d
}

// Failed reports whether the list holds an error.
func (l List) Failed() bool {
	return slices.ContainsFunc(l, func(d *Diagnostic) bool { return d.Severity == Error })
}

// shown is how many findings a person is shown at once.
const shown = 100

// Long reports whether more findings would go unshown, so that costly suggestions can be left out.
func (l List) Long() bool { return len(l) >= shown }

func (l List) Error() string {
	var parts []string
	for _, d := range l[:min(len(l), shown)] {
		parts = append(parts, d.String())
	}
	if len(l) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(l)-shown))
	}
	return strings.Join(parts, "\n")
}

// once orders the findings, errors first, and keeps one of a kind for each place:
// a slip inside a comprehension is one slip, however often it is evaluated.
func (l List) once() List {
	type key struct {
		pos  Pos
		kind string
	}
	seen := map[key]bool{}
	l = slices.DeleteFunc(slices.Clone(l), func(d *Diagnostic) bool {
		k := key{d.Pos, d.format}
		if d.Line == 0 {
			k.kind = d.Message
		}
		again := seen[k]
		seen[k] = true
		return again
	})
	slices.SortStableFunc(l, func(a, b *Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Severity, b.Severity),
			cmp.Compare(a.File, b.File),
			a.Line-b.Line,
			a.Column-b.Column,
		)
	})
	return l
}
