package bundle

import (
	"testing"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/exec/run/heading"
	"phax.dev/phax/exec/run/state"
)

func TestQuietLogKeepsOnlyCommandsAndHeadings(t *testing.T) {
	call := heading.Call(state.Work, "claude-code", "opus") + "\n"
	gate := heading.Command("the gate", dag.Command{Argv: []string{"make"}}) + "\n"
	for name, c := range map[string]struct {
		log  string
		cut  bool
		want string
	}{
		"a call between commands": {gate + "ok\n" + call + "said\n" + gate, false, gate + "ok\n" + call + gate},
		"two calls":               {call + "said\n" + call + "said\n", false, call + call},
		"output without an end":   {gate + "ok" + call + "said\n", false, gate + "ok" + call},
		"speech without an end":   {call + "said" + call, false, call},
		"cut inside a call":       {"said\n" + gate + "ok\n", true, gate + "ok\n"},
	} {
		if got := quietLog(c.log, c.cut); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
