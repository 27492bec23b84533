package agent_test

import (
	"bytes"
	"os"
	"testing"

	"pgregory.net/rapid"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
	"phax.dev/phax/providers/claude"
	"phax.dev/phax/providers/codex"
	"phax.dev/phax/providers/declared"
)

func TestCutOutputIsNeverASuccess(t *testing.T) {
	for _, c := range []struct {
		name, provider string
		adapter        providers.Adapter
	}{
		{"claude", dag.Hub, claude.Adapter{}},
		{"codex", dag.Codex, codex.Adapter{}},
		{"gemini", gemini, declared.Adapter{}},
	} {
		r := newRig(t, c.provider, dag.Unsafe, "")
		whole, err := os.ReadFile("testdata/" + c.name + "-success-tools.jsonl")
		if err != nil {
			t.Fatal(err)
		}
		whole = bytes.TrimSpace(whole)
		rapid.Check(t, func(t *rapid.T) {
			job := providers.Launch{Route: r.call.Route, Security: r.call.Policy.Security, Home: r.dir, Root: r.dir}
			process, err := c.adapter.Describe(job)
			if err != nil {
				t.Fatal(err)
			}
			lost := rapid.IntRange(0, len(whole)).Draw(t, "lost")
			for line := range bytes.Lines(whole[:len(whole)-lost]) {
				process.Reader.Read(line)
			}
			if out := process.Reader.End(0, ""); (out.Failure == nil) != (lost == 0) {
				t.Fatalf("%s without its last %d bytes gave %+v", c.name, lost, out)
			}
		})
	}
}
