// Package heading writes and reads the lines that divide a node's log into what agents said and what commands wrote.
// Stored logs hold them, so a new wording must leave the old one readable.
package heading

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/run/state"
)

// Kind says what follows a line of a log.
type Kind int

// The kinds of line.
const (
	// None is a line that starts nothing.
	None Kind = iota
	// OfCall starts what an agent said and did.
	OfCall
	// OfCallAfterText is OfCall at the end of output that did not end its line.
	OfCallAfterText
	// OfCommand starts a command's output.
	OfCommand
)

const prefix = "== "

var (
	callPattern    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(prefix + `\w+ call to \S+ \(`) })
	commandPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^" + prefix + "[a-z ]+ `") })
)

// Call returns the heading of a call to an agent.
func Call(step state.Step, provider, model string) string {
	return fmt.Sprintf("%s%s call to %s (%s)", prefix, step, provider, model)
}

// Command returns the heading of a command. what says in lower-case words what it is, such as "the gate".
func Command(what string, command dag.Command) string {
	return fmt.Sprintf("%s%s `%s`", prefix, what, command)
}

// Remark returns a line of phax's own, which starts nothing.
func Remark(format string, args ...any) string { return prefix + fmt.Sprintf(format, args...) }

// Text returns a line without the mark that sets phax's own lines apart.
func Text(line string) string { return strings.TrimPrefix(line, prefix) }

// KindOf reads a line of a log. One that could be either heading counts as a call's, which is the one to hide.
func KindOf(line string) Kind {
	isCall := callPattern().MatchString(line)
	switch {
	case isCall && strings.HasPrefix(line, prefix):
		return OfCall
	case isCall:
		return OfCallAfterText
	case commandPattern().MatchString(line):
		return OfCommand
	}
	return None
}
