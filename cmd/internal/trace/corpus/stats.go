package corpus

import (
	"fmt"
	"math"
	"slices"

	"phax.dev/phax/cmd/internal/trace/show"
)

// Stats describes how the sessions of a corpus vary. A measure that no session gives is nil.
type Stats struct {
	Steps        *Spread `json:"steps"`
	ToolCalls    *Spread `json:"toolCalls"`
	InputTokens  *Spread `json:"inputTokens"`
	OutputTokens *Spread `json:"outputTokens"`
	// The rates are the share of sessions with at least one.
	ForkRate  float64 `json:"forkRate"`
	NoteRate  float64 `json:"noteRate"`
	ErrorRate float64 `json:"errorRate"`
}

// Spread is a distribution, with percentiles by nearest rank.
type Spread struct {
	Min  int64   `json:"min"`
	P50  int64   `json:"p50"`
	P90  int64   `json:"p90"`
	P99  int64   `json:"p99"`
	Max  int64   `json:"max"`
	Mean float64 `json:"mean"`
}

// StatsOf describes sessions. One that does not give its tokens is left out of those measures.
func StatsOf(sessions []Session) *Stats {
	var steps, calls, input, output []int64
	var forked, noted, errored int
	for _, s := range sessions {
		steps = append(steps, int64(s.Steps))
		calls = append(calls, int64(s.ToolCalls))
		if s.Tokens.Known {
			input = append(input, s.Tokens.Input)
			output = append(output, s.Tokens.Output)
		}
		forked += min(s.Forks, 1)
		noted += min(s.Notes, 1)
		errored += min(s.Errors(), 1)
	}
	rate := func(n int) float64 { return float64(n) / float64(max(len(sessions), 1)) }
	return &Stats{spread(steps), spread(calls), spread(input), spread(output), rate(forked), rate(noted), rate(errored)}
}

func spread(values []int64) *Spread {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	var sum float64
	for _, v := range values {
		sum += float64(v)
	}
	rank := func(percent int) int64 { return values[(percent*len(values)+99)/100-1] }
	return &Spread{values[0], rank(50), rank(90), rank(99), rank(100), sum / float64(len(values))}
}

func (s *Stats) text() string {
	if s == nil {
		return ""
	}
	rows := [][]string{{"PER SESSION", "MIN", "P50", "P90", "P99", "MAX", "MEAN"}}
	add := func(name string, d *Spread) {
		if d != nil {
			row := []string{name}
			for _, figure := range []int64{d.Min, d.P50, d.P90, d.P99, d.Max, int64(math.Round(d.Mean))} {
				row = append(row, show.Number(figure))
			}
			rows = append(rows, row)
		}
	}
	add("steps", s.Steps)
	add("tool calls", s.ToolCalls)
	add("input tokens", s.InputTokens)
	add("output tokens", s.OutputTokens)
	rates := fmt.Sprintf("Sessions with a fork %.0f%%, with a note %.0f%%, with a tool error %.0f%%",
		100*s.ForkRate, 100*s.NoteRate, 100*s.ErrorRate)
	return show.Section(rows) + "\n" + rates + "\n"
}
