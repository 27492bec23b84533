// Package markdown reads a plan.md into the data of a plan, with no model.
package markdown

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/eval/tree"
)

// Is reports whether path names a Markdown file.
func Is(path string) bool {
	ext := strings.ToLower(filepath.Ext(path))
	return ext == ".md" || ext == ".markdown"
}

// reader reads one plan.
type reader struct {
	*file
	found *diag.List
}

// Plan returns the data of the plan in text. It has no "phases" if no heading names one.
func Plan(path, text string, found *diag.List) *tree.Node {
	r := &reader{newFile(path, text), found}
	front := ReadFront(path, text, found)
	plan := tree.Struct(r.pos(0))
	for _, field := range front.Fields {
		if name := field.Name(); name != "" && name != "approved" {
			plan.With(name, field.Data())
		} else if near := dag.Nearest(field.Key, slices.Sorted(maps.Keys(frontKeys))); name == "" && near != "" {
			r.warnf(field.Start, "phax ignores this key").Suggest(strings.ReplaceAll(near, " ", "-"))
		}
	}
	sections := r.outline(front.Body)
	phases, outside := r.split(sections)
	r.checkUnread(sections, phases)

	var title *section
	var context []string
	var commands []*tree.Node
	for _, s := range outside {
		for _, line := range r.recommendations(s) {
			isPreamble := len(phases) > 0 && s.start < phases[0][0].start && s.level <= 1
			if field := string(line.field); isPreamble && plan.Get(field) == nil {
				plan.With(field, r.value(line.start, line.value))
			}
		}
		switch {
		case s.level == 1 && title == nil:
			title = s
			context = append(context, r.text[s.body:s.end])
		case s.role == required:
			entries, notes := r.entries(s, commandsIn)
			commands = append(commands, entries...)
			context = append(context, notes...)
		case s.role == subject && len(phases) > 0:
			found.Errorf(r.pos(s.start), "this section belongs to no phase; "+
				"the heading of a phase reads like ## phase-02 — Title")
		default:
			context = append(context, r.text[s.start:s.end])
		}
	}
	name := tree.Slug(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	if title != nil {
		name = cmp.Or(tree.Slug(title.title), name)
		plan.With("title", tree.String(r.pos(title.start), title.title))
	}
	plan.With("name", tree.String(r.pos(0), cmp.Or(name, "plan")))
	plan.With("context", r.value(front.Body, paragraphs(context)))
	plan.With("requiredCommands", tree.List(r.pos(0), commands...))
	return plan.With("phases", r.phases(phases))
}

// warnf reports a warning at an offset.
func (r *reader) warnf(offset int, format string, args ...any) *diag.Diagnostic {
	return r.found.Add(diag.Warning, r.pos(offset), format, args...)
}

// value returns text as a node, which is absent if the text is empty.
func (r *reader) value(offset int, text string) *tree.Node {
	if text == "" {
		return nil
	}
	return tree.String(r.pos(offset), text)
}

// split groups the sections by phase. The first of each group is the phase's own.
func (r *reader) split(sections []*section) (phases [][]*section, outside []*section) {
	starts := r.phaseStarts(sections)
	var current []*section
	for _, s := range sections {
		switch {
		case starts[s]:
			current = []*section{s}
			phases = append(phases, current)
		case current != nil && s.role == required:
			outside = append(outside, s)
		case current != nil && (s.role != "" || s.level > current[0].level):
			current = append(current, s)
			phases[len(phases)-1] = current
		default:
			current = nil
			outside = append(outside, s)
		}
	}
	return phases, outside
}

// phaseStarts picks the headings that start phases: those of the outermost level that
// names one, and deeper ones that recommend a model. Others only talk about a phase.
func (r *reader) phaseStarts(sections []*section) map[*section]bool {
	named := slices.DeleteFunc(slices.Clone(sections), func(s *section) bool { return !startsPhase(s.title) })
	// A title such as "# Phase 2 of the migration" is the only heading of its level.
	isOtherTitle := func(s *section) bool { return s.level == 1 && s != named[0] }
	if len(named) > 1 && named[0].level == 1 && !slices.ContainsFunc(sections, isOtherTitle) {
		named = named[1:]
	}
	level := boldLevel
	for _, s := range named {
		// One phase under a stray "#" does not demote all those under "##".
		if s.level == 2 || (level != 2 && s.level < level) {
			level = s.level
		}
	}
	starts := map[*section]bool{}
	for _, s := range named {
		starts[s] = s.level <= level || len(r.recommendations(s)) > 0
	}
	return starts
}

// phases returns the phases by id, each needing the one before it.
func (r *reader) phases(groups [][]*section) *tree.Node {
	if len(groups) == 0 {
		return nil
	}
	phases := tree.Struct(r.pos(groups[0][0].start))
	seen := map[string]diag.Pos{}
	previous := ""
	for _, group := range groups {
		id, title := phaseHeading(group[0].title)
		at := r.pos(group[0].start)
		if first, again := seen[id]; again {
			d := r.found.Errorf(at, "%s is on both line %d and line %d; give each phase its own number",
				id, first.Line, at.Line)
			d.Also = first
			continue
		}
		phase := r.phase(group, id, title)
		if previous != "" {
			phase.With("needs", tree.List(at, tree.String(at, previous)))
		}
		phases.With(id, phase)
		seen[id] = at
		previous = id
	}
	return phases
}
