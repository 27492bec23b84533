package review

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"phax.dev/phax/exec/repo/git"
	"phax.dev/phax/exec/repo/record"
	"phax.dev/phax/exec/run/state"
)

func reviewWith(said string, phases int) *Review {
	gates := []record.Gate{{Command: said, Surface: "local"}}
	r := &Review{Name: "p", Title: said, State: state.ReviewOpen, Gates: gates}
	r.Compliance = &Compliance{Model: said, Answer: Answer{Divergent, said, []Finding{{said, said}}}}
	for i := range phases {
		r.Phases = append(r.Phases, Phase{
			ID:           fmt.Sprint("p", i),
			Title:        said,
			Intent:       said,
			Handoff:      said,
			Commit:       "abc",
			Model:        said,
			Flags:        []string{said},
			Gates:        gates,
			Deviations:   []Deviation{{record.Deviation{Path: said, What: said}, said}},
			ChangedTests: []git.Change{{Path: said, Action: git.Edited}},
			Security:     Security{Gaps: []string{said}},
		})
	}
	return r
}

// outsideCode returns what a Markdown reader takes for markup or for words that could mention someone.
func outsideCode(markdown string) (found []string) {
	source := []byte(markdown)
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(n ast.Node, _ bool) (ast.WalkStatus, error) {
		switch n := n.(type) {
		case *ast.CodeSpan:
			return ast.WalkSkipChildren, nil
		case *ast.RawHTML, *ast.HTMLBlock, *ast.Link, *ast.AutoLink, *ast.Image:
			found = append(found, n.Kind().String())
		case *ast.Text:
			if words := string(n.Value(source)); strings.ContainsAny(words, "@#<\x1b") {
				found = append(found, words)
			}
		}
		return ast.WalkContinue, nil
	})
	return found
}

func TestTextStaysTextWithinAnyLimit(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"`", "```", "~~~", "\n", "\r", "\n\n", " ", "\\",
		"@someone", "fixes #1", "<img src=x>", "![a](b)", "\x1b[2J", "é", strings.Repeat("long ", 200),
	})
	rapid.Check(t, func(t *rapid.T) {
		said := strings.Join(rapid.SliceOfN(pieces, 0, 12).Draw(t, "said"), "")
		limit := rapid.IntRange(200, 20000).Draw(t, "limit")
		phases := rapid.IntRange(1, 4).Draw(t, "phases")
		markdown := reviewWith(said, phases).Within(limit, "flowchart TD\n  p0 --> p1\n")
		if found := outsideCode(markdown); len(found) > 0 || len(markdown) > limit || !utf8.ValidString(markdown) {
			t.Fatalf("%q outside code, in %d bytes:\n%s", found, len(markdown), markdown)
		}
	})
}

func TestLongTextsGoBeforePhases(t *testing.T) {
	r := reviewWith("short", 50)
	for i := range r.Phases {
		r.Phases[i].Handoff = strings.Repeat("word ", 10000)
	}
	markdown := r.Within(65536, "flowchart TD\n")
	for _, want := range []string{"`p49`", "```mermaid", "phax review-handoff p"} {
		if !strings.Contains(markdown, want) {
			t.Errorf("the shortened review lacks %s", want)
		}
	}
}
