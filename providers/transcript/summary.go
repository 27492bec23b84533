package transcript

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// Summary counts a transcript. What the files do not say is null in JSON.
type Summary struct {
	Format      string `json:"format"`
	Steps       int    `json:"steps"`
	ToolCalls   int    `json:"toolCalls"`
	ToolResults int    `json:"toolResults"`
	ToolErrors  *int   `json:"toolErrors"`
	Spend
	Session      string    `json:"session,omitempty"`
	Start        time.Time `json:"start,omitzero"`
	End          time.Time `json:"end,omitzero"`
	Forks        int       `json:"forks"`
	SubAgents    int       `json:"subAgents"`
	SkippedLines int       `json:"skippedLines"`
	Tools        []ToolUse `json:"tools"`
}

// Errors is ToolErrors, or zero if the format cannot tell.
func (s Summary) Errors() int {
	if s.ToolErrors == nil {
		return 0
	}
	return *s.ToolErrors
}

// ToolUse counts the use of one tool.
type ToolUse struct {
	Name   string `json:"name"`
	Calls  int    `json:"calls"`
	Errors int    `json:"errors"`
}

// SortTools puts the most used first.
func SortTools(tools []ToolUse) {
	slices.SortFunc(tools, func(a, b ToolUse) int { return cmp.Or(b.Calls-a.Calls, strings.Compare(a.Name, b.Name)) })
}

// Summary counts the slice.
func (t *Transcript) Summary(price Price) Summary {
	s := Summary{Tools: []ToolUse{}}
	var errors int
	tools := map[string]int{}
	agents := map[string]bool{}
	models := map[string]bool{}
	for _, step := range t.Heads() {
		s.Steps++
		s.span(step.Time)
		if step.Fork {
			s.Forks++
		}
		if step.Agent != "" {
			agents[step.Agent] = true
		}
		if step.Model != "" {
			models[step.Model] = true
		}
		if step.Kind != ToolCall && step.Kind != ToolResult {
			continue
		}
		n, seen := tools[step.Tool]
		if !seen {
			n = len(s.Tools)
			tools[step.Tool] = len(s.Tools)
			s.Tools = append(s.Tools, ToolUse{Name: step.Tool})
		}
		if step.Kind == ToolCall {
			s.ToolCalls++
			s.Tools[n].Calls++
		} else {
			s.ToolResults++
			if step.Error {
				errors++
				s.Tools[n].Errors++
			}
		}
	}
	SortTools(s.Tools)
	s.SubAgents = len(agents)
	if flagged := t.describe(&s); flagged || errors > 0 || s.ToolResults == 0 {
		s.ToolErrors = &errors
	}
	var tally Tally
	for c := range t.Charges() {
		tally.Add(c.Usage)
	}
	s.Spend = tally.Spend(price)
	if !s.Tokens.Known {
		for _, model := range slices.Sorted(maps.Keys(models)) {
			s.Models = append(s.Models, ModelUse{Model: model})
		}
	}
	return s
}

func (s *Summary) span(at time.Time) {
	if !at.IsZero() && (s.Start.IsZero() || at.Before(s.Start)) {
		s.Start = at
	}
	if at.After(s.End) {
		s.End = at
	}
}

// describe fills in what belongs to the files, and reports whether their formats flag failed tools.
func (t *Transcript) describe(s *Summary) (flagged bool) {
	var names []string
	for _, f := range t.files {
		for _, skip := range f.skipped() {
			s.SkippedLines += skip.Count
		}
		if f.format != nil && !slices.Contains(names, f.format.Name) {
			names = append(names, f.format.Name)
			flagged = flagged || !f.format.noErrorFlag
		}
		if s.Session == "" {
			s.Session = t.options.Mask(f.out.session)
		}
	}
	s.Format = strings.Join(names, "+")
	return flagged
}
