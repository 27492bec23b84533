package prompt

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The words with which test runners, compilers and linters mark a failure.
var failureMarks = []string{
	"FAIL", "panic", "Traceback", "Error:", "error:", "error[", "error TS", "ERROR", "AssertionError", "Failure:",
	"not ok ", "✗", "✕", "×", "●",
}

// Failures returns the lines of a long output that stand around its failures, each with its number.
func Failures(output io.Reader) string {
	const (
		before, after = 3, 12
		most          = 12 << 10
		longestLine   = 400
	)
	var found strings.Builder
	// recent holds the last lines that were not written, and due counts those that still follow a failure.
	var recent []string
	due := 0
	lines := bufio.NewReader(output)
	for number := 1; found.Len() < most; number++ {
		line, err := lines.ReadString('\n')
		if line == "" && err != nil {
			break
		}
		if slices.ContainsFunc(failureMarks, func(mark string) bool { return strings.Contains(line, mark) }) {
			found.WriteString(strings.Join(recent, ""))
			recent = nil
			due = 1 + after
		}
		numbered := fmt.Sprintf("%d: %s\n", number, strings.TrimRight(line[:min(len(line), longestLine)], "\r\n"))
		if due > 0 {
			found.WriteString(numbered)
			due--
		} else {
			recent = append(recent[max(0, len(recent)-before+1):], numbered)
		}
	}
	return found.String()
}
