package agent

import (
	"slices"
	"strings"
)

// overruling are the variables that would undo a flag of the call, or tie it to an outer session.
var overruling = []string{
	"CLAUDE_CODE_EFFORT_LEVEL", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE",
	"CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN", "GEMINI_CLI_TRUST_WORKSPACE",
}

// without returns env less the variables that drop reports.
func without(env []string, drop func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return drop(name)
	})
}
