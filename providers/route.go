package providers

import "phax.dev/phax/eval/dag"

// Route is a provider with the model and effort to ask it for. It holds all that a
// call needs, so that it can travel to another machine.
type Route struct {
	Provider string `json:"provider"`
	Family   string `json:"family"`
	Model    string `json:"model"`
	// Effort is empty for a model that has no levels.
	Effort       string           `json:"effort,omitempty"`
	Relationship dag.Relationship `json:"relationship"`
	// Priced says that a call's cost can be counted, from the CLI's report or from Price.
	Priced bool      `json:"priced"`
	Price  dag.Price `json:"price,omitzero"`
	// MaxJobs bounds the phases that use the provider at once; zero for no limit.
	MaxJobs int `json:"maxJobs,omitempty"`
	// Skipped names the providers that were passed over for this one, each with the reason.
	Skipped []string `json:"skipped,omitempty"`
	Warning string   `json:"warning,omitempty"`
	CLI     dag.CLI  `json:"cli"`
}

// At returns u with the cost of its tokens at the given price.
func (u Usage) At(p dag.Price) Usage {
	u.CostUSD = (float64(u.Input)*p.Input + float64(u.Output)*p.Output + float64(u.CacheRead)*p.CacheRead + float64(u.CacheWrite)*p.CacheWrite) / 1e6
	return u
}

// Since returns what a running total has gained over an earlier reading. A total
// that has shrunk was started again, and counts whole.
func (u Usage) Since(v Usage) Usage {
	if u.Input < v.Input || u.Output < v.Output || u.CacheRead < v.CacheRead || u.CacheWrite < v.CacheWrite {
		return u
	}
	return Usage{u.Input - v.Input, u.Output - v.Output, u.CacheRead - v.CacheRead, u.CacheWrite - v.CacheWrite, max(0, u.CostUSD-v.CostUSD)}
}
