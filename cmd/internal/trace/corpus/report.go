package corpus

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"phax.dev/phax/cmd/internal/trace/show"
	"phax.dev/phax/providers/transcript"
)

// Report is the totals of a corpus.
type Report struct {
	Files       int `json:"files"`
	Steps       int `json:"steps"`
	ToolCalls   int `json:"toolCalls"`
	ToolResults int `json:"toolResults"`
	ToolErrors  int `json:"toolErrors"`
	transcript.Spend
	// Errored counts the sessions in which a tool failed.
	Errored      int                  `json:"errored"`
	SkippedLines int                  `json:"skippedLines"`
	Formats      []FormatUse          `json:"formats"`
	Tools        []transcript.ToolUse `json:"tools"`
	// OtherFiles counts those that are no transcript.
	OtherFiles int       `json:"otherFiles"`
	Problems   []Problem `json:"problems"`
	Stats      *Stats    `json:"trajectoryStats,omitempty"`
	Sessions   []Session `json:"-"`

	tally   transcript.Tally
	formats map[string]FormatUse
	tools   map[string]transcript.ToolUse
	// outputs holds the output tokens counted for each call that files may repeat.
	outputs map[uint64]int64
}

// FormatUse counts the files of one format.
type FormatUse struct {
	Format string `json:"format"`
	Files  int    `json:"files"`
	Steps  int    `json:"steps"`
}

func newReport() *Report {
	return &Report{
		Problems: []Problem{},
		formats:  map[string]FormatUse{},
		tools:    map[string]transcript.ToolUse{},
		outputs:  map[uint64]int64{},
	}
}

func (r *Report) add(s Session, t *transcript.Transcript) {
	r.Sessions = append(r.Sessions, s)
	r.Files++
	r.Steps += s.Steps
	r.ToolCalls += s.ToolCalls
	r.ToolResults += s.ToolResults
	r.ToolErrors += s.Errors()
	r.Errored += min(s.Errors(), 1)
	r.SkippedLines += s.SkippedLines
	r.formats[s.Format] = FormatUse{s.Format, r.formats[s.Format].Files + 1, r.formats[s.Format].Steps + s.Steps}
	for _, tool := range s.Tools {
		sum := r.tools[tool.Name]
		sum.Name = tool.Name
		sum.Calls += tool.Calls
		sum.Errors += tool.Errors
		r.tools[tool.Name] = sum
	}
	for c := range t.Charges() {
		if c.ID != 0 {
			counted, seen := r.outputs[c.ID]
			r.outputs[c.ID] = max(counted, c.Tokens.Output)
			if seen {
				c.Tokens = transcript.Tokens{Output: max(c.Tokens.Output-counted, 0)}
			}
		}
		r.tally.Add(c.Usage)
	}
}

func (r *Report) finish(price transcript.Price) {
	r.Spend = r.tally.Spend(price)
	r.Tools = slices.AppendSeq([]transcript.ToolUse{}, maps.Values(r.tools))
	transcript.SortTools(r.Tools)
	r.Formats = slices.AppendSeq([]FormatUse{}, maps.Values(r.formats))
	slices.SortFunc(r.Formats, func(a, b FormatUse) int {
		return cmp.Or(b.Files-a.Files, strings.Compare(a.Format, b.Format))
	})
}

func (r *Report) String() string {
	cost := show.Money(r.CostUSD)
	priced := 0.0
	for _, m := range r.Models {
		if m.CostUSD != nil {
			priced += *m.CostUSD
		}
	}
	if r.CostUSD == nil && priced > 0 {
		cost += " (" + show.Money(&priced) + " for the models that have a price)"
	}
	rows := [][]string{
		{"Sessions", fmt.Sprintf("%s, %s with a tool error", show.Number(r.Files), show.Number(r.Errored))},
		{"Steps", show.Number(r.Steps)},
		{"Tools", fmt.Sprintf("%s, %s", show.Count(r.ToolCalls, "call"), show.Count(r.ToolErrors, "error"))},
		{"Tokens", show.Tokens(r.Tokens)},
		{"Cost", cost},
	}
	if r.SkippedLines+r.OtherFiles > 0 {
		skipped := show.Count(r.SkippedLines, "line") + ", " + show.Count(r.OtherFiles, "other file")
		rows = append(rows, []string{"Skipped", skipped})
	}
	formats := [][]string{{"FORMAT", "SESSIONS", "STEPS"}}
	for _, f := range r.Formats {
		formats = append(formats, []string{f.Format, show.Number(f.Files), show.Number(f.Steps)})
	}
	return show.Table(rows) + show.Section(formats) + show.Models(r.Models) + show.Tools(r.Tools) + r.Stats.text()
}

// Order is a way to sort sessions, greatest first.
type Order struct {
	Name    string
	Compare func(a, b Session) int
}

// Orders are the ways that the list offers.
func Orders() []Order {
	cost := func(s Session) float64 { return *cmp.Or(s.CostUSD, new(-1.0)) }
	return []Order{
		{"time", func(a, b Session) int { return b.Modified.Compare(a.Modified) }},
		{"cost", func(a, b Session) int { return cmp.Compare(cost(b), cost(a)) }},
		{"errors", func(a, b Session) int { return b.Errors() - a.Errors() }},
		{"tokens", func(a, b Session) int { return cmp.Compare(b.Tokens.Total(), a.Tokens.Total()) }},
		{"format", func(a, b Session) int { return strings.Compare(a.Format, b.Format) }},
	}
}
