package scaffold

import (
	_ "embed" // for the example
	"fmt"
	"slices"
	"strings"
)

// examplePlan suits any repository.
//
//go:embed example.cue
var examplePlan string

// configText returns a phax.cue. The hook, if any, becomes a gate or else a comment that offers one.
func configText(toolchains []Toolchain, hook string, hookAsGate bool) string {
	var setup, lock, gates []string
	for _, t := range toolchains {
		if t.presetCommands {
			setup = append(setup, fmt.Sprintf("for c in presets.%s.commands.setup {c},", t.preset))
			lock = append(lock, fmt.Sprintf("for c in presets.%s.commands.lock {c},", t.preset))
		}
		for _, command := range t.setup {
			setup = append(setup, fmt.Sprintf("%q,", command))
		}
		for _, command := range t.gates {
			gates = append(gates, gate(command))
		}
		if t.presetGates {
			gates = append(gates, fmt.Sprintf("for gate in presets.%s.gates {gate},", t.preset))
		}
	}
	if hook != "" && hookAsGate {
		gates = append(gates, gate(hook))
	}
	if len(gates) == 0 {
		gates = append(gates, "// "+gate("./run-tests.sh"))
	}
	if hook != "" && !hookAsGate {
		gates = append(gates, "// phax runs no git hooks. To hold phases to your pre-commit hook:", "// "+gate(hook))
	}

	var body strings.Builder
	if len(setup) > 0 {
		body.WriteString("// Setup prepares a worktree. Lock runs when an agent has changed a manifest.\n")
		i := slices.IndexFunc(toolchains, func(t Toolchain) bool { return t.presetCommands })
		if len(setup) == 1 && i >= 0 {
			fmt.Fprintf(&body, "commands: presets.%s.commands\n\n", toolchains[i].preset)
		} else {
			body.WriteString(list("commands: setup", setup) + list("commands: lock", lock) + "\n")
		}
	}
	body.WriteString("// Every phase must pass these, in order. \"phax config\" prints them in full.\n")
	body.WriteString(list("gateProfiles: default", gates))
	body.WriteString("\n// Ignored files that the gates need:\n// copy: [\".env\"]\n")
	if strings.Contains(body.String(), "presets.") {
		return "import \"phax.dev/presets\"\n\n" + body.String()
	}
	return body.String()
}

func gate(command string) string { return fmt.Sprintf("{command: %q},", command) }

func list(field string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return field + ": [\n\t" + strings.Join(lines, "\n\t") + "\n]\n"
}
