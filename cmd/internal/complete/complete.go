// Package complete completes a command line from its kong model, for the scripts that it holds.
package complete

import (
	"embed"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"phax.dev/phax/cmd/internal/contract"
)

//go:embed phax.bash phax.zsh phax.fish
var scripts embed.FS

// Script returns what a shell loads in order to ask phax for completions.
func Script(shell string) ([]byte, error) { return scripts.ReadFile("phax." + shell) }

// Files is the candidate that tells a script to offer file names too.
const Files = ":files"

// Typed holds the values on the line so far, by the lower-cased placeholder of their argument or flag.
type Typed map[string][]string

// Values returns the candidates for a value of the given lower-cased placeholder.
type Values func(placeholder string, typed Typed) []string

// line is the state after some words.
type line struct {
	node  *kong.Node
	typed Typed
	// position counts the node's arguments so far.
	position int
	// awaiting is the flag whose value comes next.
	awaiting *kong.Flag
	// literal says that no more flags can come.
	literal bool
}

// Candidates returns what the last of words may become, each perhaps followed by a tab and a description.
func Candidates(app *kong.Application, words []string, values Values) []string {
	l := line{node: app.Node, typed: Typed{}}
	last := ""
	if len(words) > 0 {
		words, last = words[:len(words)-1], words[len(words)-1]
	}
	for _, word := range words {
		l.read(word)
	}
	prefix := ""
	if name, _, joined := strings.Cut(last, "="); joined && l.isFlag(last) {
		l.awaiting = l.flag(name)
		if l.awaiting == nil {
			return nil
		}
		prefix = name + "="
	}
	var matches []string
	for _, candidate := range l.next(last, values) {
		switch {
		case candidate == Files:
			matches = append(matches, Files)
		case strings.HasPrefix(prefix+candidate, last):
			matches = append(matches, prefix+candidate)
		}
	}
	return matches
}

func (l *line) isFlag(word string) bool {
	return l.awaiting == nil && !l.literal && strings.HasPrefix(word, "-")
}

func (l *line) read(word string) {
	switch {
	case l.awaiting != nil:
		// bash makes a word of the = in --flag=value.
		if word != "=" {
			l.note(l.awaiting.Value, word)
			l.awaiting = nil
		}
	case word == "--":
		l.literal = true
	case l.isFlag(word) && word != "-":
		name, value, joined := strings.Cut(word, "=")
		if f := l.flag(name); f != nil && joined {
			l.note(f.Value, value)
		} else if f != nil && contract.Placeholder(f.Value) != "" {
			l.awaiting = f
		}
	case l.node.Leaf():
		if arg := l.argument(); arg != nil {
			l.note(arg, word)
		}
		l.position++
	default:
		l.node = subcommand(l.node, word)
	}
}

// subcommand returns the child that word names or, for an unknown word, one that has nothing to offer.
func subcommand(n *kong.Node, word string) *kong.Node {
	for _, child := range n.Children {
		if child.Name == word || slices.Contains(child.Aliases, word) {
			return child
		}
	}
	return &kong.Node{}
}

func kind(v *kong.Value) string { return strings.ToLower(contract.Placeholder(v)) }

func (l *line) note(v *kong.Value, word string) { l.typed[kind(v)] = append(l.typed[kind(v)], word) }

func (l *line) flags() []*kong.Flag { return slices.Concat(l.node.AllFlags(true)...) }

func (l *line) flag(word string) *kong.Flag {
	for _, f := range l.flags() {
		if word == "--"+f.Name || word == "-"+string(f.Short) {
			return f
		}
	}
	return nil
}

// argument returns the argument that the next word gives a value to.
func (l *line) argument() *kong.Value {
	args := l.node.Positional
	switch {
	case l.position < len(args):
		return args[l.position]
	case len(args) > 0 && args[len(args)-1].IsCumulative():
		return args[len(args)-1]
	}
	return nil
}

func (l *line) next(last string, values Values) (candidates []string) {
	v := l.argument()
	switch {
	case l.awaiting != nil:
		v = l.awaiting.Value
	case l.isFlag(last):
		for _, f := range l.flags() {
			candidates = append(candidates, "--"+f.Name+"\t"+f.Help)
			if off := contract.Negation(f); off != "" {
				candidates = append(candidates, off)
			}
		}
		return candidates
	case v == nil:
		for _, c := range contract.Commands(l.node) {
			candidates = append(candidates, c.Name+"\t"+c.Help)
		}
		return candidates
	}
	if choices := contract.Choices(v); len(choices) > 0 {
		return choices
	}
	return values(kind(v), l.typed)
}
