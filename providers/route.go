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
