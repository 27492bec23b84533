package show

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/providers/transcript"
)

// Unknown stands for what a file does not say.
const Unknown = "unknown"

// Number writes n with separators.
func Number[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes n with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Money writes a cost, with more digits for a small one.
func Money(usd *float64) string {
	switch {
	case usd == nil:
		return Unknown
	case *usd > 0 && *usd < 1:
		return fmt.Sprintf("$%.4f", *usd)
	}
	return fmt.Sprintf("$%.2f", *usd)
}

// Clock writes a time in the local zone.
func Clock(t time.Time) string { return t.Local().Format(time.DateTime) }

// Span writes a duration in at most six characters.
func Span(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", int(d.Minutes()), int(d.Seconds())%60)
	case d < 100*time.Hour:
		return fmt.Sprintf("%dh%02dm", int(d.Hours()), int(d.Minutes())%60)
	}
	return fmt.Sprintf("%dd", int(d.Hours())/24)
}

// Tokens writes the four counts.
func Tokens(c transcript.Counts) string {
	if !c.Known {
		return Unknown
	}
	return fmt.Sprintf("%s in, %s out, %s cache read, %s cache write",
		Number(c.Input), Number(c.Output), Number(c.CacheRead), Number(c.CacheWrite))
}

// Errors writes the count of failed tool calls.
func Errors(s transcript.Summary) string {
	if s.ToolErrors == nil {
		return Unknown
	}
	return Number(*s.ToolErrors)
}

// Table aligns rows of cells, each made safe for a terminal.
func Table(rows [][]string) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = term.Line(cell)
		}
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush()
	return b.String()
}

// Overview is a summary as pairs of a name and a value.
func Overview(s transcript.Summary) [][]string {
	steps := Number(s.Steps)
	if s.Forks > 0 {
		steps += ", " + Count(s.Forks, "fork")
	}
	if s.SubAgents > 0 {
		steps += ", " + Count(s.SubAgents, "sub-agent")
	}
	tools := Count(s.ToolCalls, "call") + ", " + Count(s.ToolResults, "result")
	if s.ToolErrors != nil {
		tools += ", " + Count(*s.ToolErrors, "error")
	}
	rows := [][]string{{"Format", cmp.Or(s.Format, Unknown)}}
	if s.Session != "" {
		rows = append(rows, []string{"Session", s.Session})
	}
	if !s.Start.IsZero() {
		start := Clock(s.Start) + s.Start.Local().Format(" MST")
		rows = append(rows, []string{"Time", start + ", for " + Span(s.End.Sub(s.Start))})
	}
	rows = append(rows,
		[]string{"Steps", steps},
		[]string{"Tools", tools},
		[]string{"Tokens", Tokens(s.Tokens)},
		[]string{"Cost", Money(s.CostUSD)})
	if s.SkippedLines > 0 {
		rows = append(rows, []string{"Skipped", Count(s.SkippedLines, "line") + " (see --debug-unknowns)"})
	}
	return rows
}

// Summary writes a summary with its models and tools.
func Summary(s transcript.Summary) string {
	return Table(Overview(s)) + Models(s.Models) + Tools(s.Tools)
}

// Models is a table after a blank line, or nothing.
func Models(models []transcript.ModelUse) string {
	rows := [][]string{{"MODEL", "IN", "OUT", "CACHE READ", "CACHE WRITE", "COST"}}
	for _, m := range models {
		row := []string{cmp.Or(m.Model, Unknown), "-", "-", "-", "-", Money(m.CostUSD)}
		if t := m.Tokens; t.Known {
			copy(row[1:], []string{Number(t.Input), Number(t.Output), Number(t.CacheRead), Number(t.CacheWrite)})
		}
		rows = append(rows, row)
	}
	return Section(rows)
}

// Tools is a table after a blank line, or nothing.
func Tools(tools []transcript.ToolUse) string {
	rows := [][]string{{"TOOL", "CALLS", "ERRORS"}}
	for _, tool := range tools {
		rows = append(rows, []string{cmp.Or(tool.Name, Unknown), Number(tool.Calls), Number(tool.Errors)})
	}
	return Section(rows)
}

// Section is a table after a blank line, or nothing if it has only its heading.
func Section(rows [][]string) string {
	if len(rows) < 2 {
		return ""
	}
	return "\n" + Table(rows)
}

// Comparison sets two summaries side by side.
func Comparison(names [2]string, a, b transcript.Summary) string {
	rows := [][]string{{"", names[0], names[1], "CHANGE"}, {"Format", a.Format, b.Format, ""}}
	add := func(name string, x, y int64, knownX, knownY bool) {
		row := []string{name, Unknown, Unknown, ""}
		if knownX {
			row[1] = Number(x)
		}
		if knownY {
			row[2] = Number(y)
		}
		if knownX && knownY && x != y {
			row[3] = strings.Replace("+"+Number(y-x), "+-", "-", 1)
		}
		rows = append(rows, row)
	}
	add("Steps", int64(a.Steps), int64(b.Steps), true, true)
	add("Tool calls", int64(a.ToolCalls), int64(b.ToolCalls), true, true)
	add("Tool errors", int64(a.Errors()), int64(b.Errors()), a.ToolErrors != nil, b.ToolErrors != nil)
	add("Input", a.Tokens.Input, b.Tokens.Input, a.Tokens.Known, b.Tokens.Known)
	add("Output", a.Tokens.Output, b.Tokens.Output, a.Tokens.Known, b.Tokens.Known)
	add("Cache read", a.Tokens.CacheRead, b.Tokens.CacheRead, a.Tokens.Known, b.Tokens.Known)
	add("Cache write", a.Tokens.CacheWrite, b.Tokens.CacheWrite, a.Tokens.Known, b.Tokens.Known)
	rows = append(rows, []string{"Cost", Money(a.CostUSD), Money(b.CostUSD), ""})
	var tools []string
	calls := map[string][2]int64{}
	for side, s := range []transcript.Summary{a, b} {
		for _, tool := range s.Tools {
			pair, seen := calls[tool.Name]
			if !seen {
				tools = append(tools, tool.Name)
			}
			pair[side] = int64(tool.Calls)
			calls[tool.Name] = pair
		}
	}
	for _, tool := range tools {
		add("→ "+tool, calls[tool][0], calls[tool][1], true, true)
	}
	return Table(rows)
}
