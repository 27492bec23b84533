package markdown

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/yuin/goldmark/ast"
)

// checkUnread reports what looks like a phase and was not read as one, so that none is dropped silently.
func (r *reader) checkUnread(sections []*section, phases [][]*section) {
	ids, lines := map[string]bool{}, map[int]bool{}
	for _, group := range phases {
		id, _ := phaseHeading(group[0].title)
		ids[id] = true
		lines[r.lineAt(group[0].start)] = true
	}
	// A phase that a stray fence has swallowed is the next in number; an example seldom is.
	expected := map[string]bool{}
	for n := range len(phases) + 2 {
		expected[phaseID(n)] = ids[phaseID(n-1)] || ids[phaseID(n+1)]
	}
	fenced, unclosed := r.fences(sections)
	for i := r.lineAt(sections[0].start); i < len(r.lines); i++ {
		line := strings.TrimLeft(oneLine(r.line(i)), "> ")
		if !strings.HasPrefix(line, "##") && !strings.HasPrefix(line, "**") {
			continue
		}
		id, _ := phaseHeading(line)
		at := r.pos(r.lines[i])
		switch {
		case id == "" || lines[i]:
		case unclosed >= 0 && i > unclosed:
			r.found.Errorf(r.pos(r.lines[unclosed]),
				"this code block is never closed, so it swallows the phase on line %d", at.Line)
			return
		case !ids[id] && len(ids) > 0 && (!fenced[i] || expected[id]):
			r.warnf(r.lines[i], "this is text, not a phase, and will not run; "+
				"a phase's heading has the level of the others, outside code, lists, quotes and HTML")
		}
	}
	r.checkHeadings(sections, phases, lines)
}

// checkHeadings reports sections that are level with the phases, and look like one. lines are those that start a phase.
func (r *reader) checkHeadings(sections []*section, phases [][]*section, lines map[int]bool) {
	nextHeading := "## " + phaseID(len(phases)+1) + " — Title"
	for _, s := range sections {
		if len(phases) == 0 || lines[r.lineAt(s.start)] || s.level != phases[0][0].level {
			continue
		}
		switch {
		case len(r.recommendations(s)) > 0 && s.start > phases[0][0].start:
			r.found.Errorf(r.pos(s.start), "this section recommends a model, but its heading names no phase").
				Suggest(nextHeading)
		case strings.HasPrefix(words(s.title)+" ", "phase "):
			r.warnf(s.start, "this heading has no number, so its section is shared context and not a phase")
		case likePhase(s.title):
			r.warnf(s.start, "this heading names no phase, so its section is shared context and will not run").
				Suggest(nextHeading)
		}
	}
}

// likePhase reports whether a title numbers a piece of work, as "Step 2" and "Phse 2" do.
func likePhase(title string) bool {
	title = words(title)
	number := strings.IndexAny(title, "0123456789")
	if number < 0 {
		return false
	}
	word := strings.TrimSpace(title[:number])
	isSynonym := slices.Contains([]string{"step", "stage", "task", "part", "milestone"}, word)
	return isSynonym || levenshtein.ComputeDistance(word, "phase") <= 2
}

// fences returns the lines in fenced code, and the line of a fence that is never closed, or -1.
func (r *reader) fences(sections []*section) (fenced map[int]bool, unclosed int) {
	fenced, unclosed = map[int]bool{}, -1
	for _, s := range sections {
		for _, n := range s.blocks {
			lines := n.Lines()
			if n.Kind() != ast.KindFencedCodeBlock || lines.Len() == 0 {
				continue
			}
			for i := range lines.Len() {
				fenced[r.lineAt(lines.At(i).Start)] = true
			}
			if strings.TrimSpace(r.text[lines.At(lines.Len()-1).Stop:]) == "" {
				unclosed = r.lineAt(lines.At(0).Start) - 1
			}
		}
	}
	return fenced, unclosed
}
