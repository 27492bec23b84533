// Package price finds a transcript's models in the catalog.
package price

import (
	"regexp"
	"strings"
	"sync"

	"phax.dev/phax/eval/dag"
	"phax.dev/phax/providers"
	"phax.dev/phax/providers/transcript"
)

// From prices tokens by the catalog that load returns. It calls load when it is first asked, and only once.
func From(load func() dag.Routing) transcript.Price {
	catalog := sync.OnceValue(func() map[string]dag.Price {
		prices := map[string]dag.Price{}
		for _, provider := range load().Providers {
			for _, family := range provider.Families {
				for _, model := range family.Models {
					if model.Price != (dag.Price{}) {
						prices[model.ID], prices[plain(model.ID)] = model.Price, model.Price
					}
				}
			}
		}
		return prices
	})
	return func(model string, t transcript.Tokens) (float64, bool) {
		if model == "" {
			return 0, false
		}
		price, known := catalog()[model]
		if !known {
			price, known = catalog()[plain(model)]
		}
		usage := providers.Usage{Input: t.Input, Output: t.Output, CacheRead: t.CacheRead, CacheWrite: t.CacheWrite}
		return usage.At(price).CostUSD, known
	}
}

var decoration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^.*/|^(\w+\.)?anthropic\.|([-@]20\d\d-?\d\d-?\d\d)?(-v\d+:\d+)?(\[\w+\])?$`)
})

// plain drops what gateways and snapshots add to a model's name. It never guesses from a family.
func plain(model string) string {
	return strings.ReplaceAll(decoration().ReplaceAllString(strings.ToLower(model), ""), ".", "-")
}
