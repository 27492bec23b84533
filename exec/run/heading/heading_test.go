package heading

import (
	"testing"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/run/state"
)

func TestKindOfReadsWhatIsWritten(t *testing.T) {
	call := Call(state.Fix, "claude-code", "opus")
	gate := Command("the gate", dag.Command{Argv: []string{"go", "test"}})
	for line, want := range map[string]Kind{
		call:                OfCall,
		"no newline" + call: OfCallAfterText,
		gate:                OfCommand,
		"it said " + gate:   None,
		"ok":                None,
		// These are as releases have stored them.
		"== work call to codex-cli (gpt)\n": OfCall,
		"== setup `npm ci`\n":               OfCommand,
		"== the call failed: no login\n":    None,
	} {
		if got := KindOf(line); got != want {
			t.Errorf("%q is of kind %d, want %d", line, got, want)
		}
	}
}
