package price

import (
	"testing"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers/transcript"
)

func TestNamesWithDatesAndPrefixes(t *testing.T) {
	price := From(func() dag.Routing {
		family := dag.Family{Models: []dag.Model{
			{ID: "claude-haiku-4-5", Price: dag.Price{Input: 2}},
			{ID: "gpt-5.5", Price: dag.Price{Input: 2}},
			{ID: "unpriced"},
		}}
		return dag.Routing{Providers: map[string]dag.Provider{"p": {Families: map[string]dag.Family{"f": family}}}}
	})
	for model, want := range map[string]bool{
		"claude-haiku-4-5-20251001":                   true,
		"anthropic/claude-haiku-4.5":                  true,
		"us.anthropic.claude-haiku-4-5-20251001-v1:0": true,
		"claude-haiku-4-5@20251001":                   true,
		"claude-haiku-4-5[1m]":                        true,
		"gpt-5.5-2026-04-23":                          true,

		"gpt-5.5-mini": false,
		"gpt-5":        false,
		"unpriced":     false,
		"":             false,
	} {
		if usd, known := price(model, transcript.Tokens{Input: 500_000}); known != want || known && usd != 1 {
			t.Errorf("%q: $%v, known %v", model, usd, known)
		}
	}
}
