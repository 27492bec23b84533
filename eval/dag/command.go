package dag

import (
	"slices"
	"strings"
)

// Command is a program with its arguments. No shell ever reads it.
type Command struct {
	// Env holds the leading VAR=x words.
	Env  []string `json:"env,omitempty"`
	Argv []string `json:"argv"`
}

// String returns the command as a person would type it.
func (c Command) String() string {
	var words []string
	for _, assignment := range c.Env {
		name, value, _ := strings.Cut(assignment, "=")
		words = append(words, name+"="+Quote(value))
	}
	for _, arg := range c.Argv {
		words = append(words, Quote(arg))
	}
	return strings.Join(words, " ")
}

// Quote returns word in a form that a shell reads as that one word.
func Quote(word string) string {
	if word != "" && !slices.ContainsFunc([]rune(word), needsQuotes) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func needsQuotes(r rune) bool {
	return r <= ' ' || strings.ContainsRune("!\"#$&'()*;<>?[\\]`{|}~", r)
}

// EnvNames returns the names of the variables that the command sets.
func (c Command) EnvNames() []string {
	names := make([]string, len(c.Env))
	for i, assignment := range c.Env {
		names[i], _, _ = strings.Cut(assignment, "=")
	}
	return names
}
