routing: {
	providerPriority: ["mistral-vibe", "codex-cli", "claude-code"]

	requestedModelNormalization: {
		fable:                "claude-fable"
		opus:                 "claude-opus"
		sonnet:               "claude-sonnet"
		haiku:                "claude-haiku"
		gpt:                  "openai-gpt"
		"mistral-medium-3.5": "mistral-medium"
	}

	// The pairs follow each vendor's own tiers. They are a judgement, not a measurement.
	equivalence: {
		"gpt-6.3-astra": "*": claude: "claude-fable-5-2"
		"gpt-6.2-astra": "*": claude: "claude-fable-5-1"
		"gpt-6-astra": "*": claude:   "claude-fable-5-1"
		"gpt-6.2-sol": "*": claude:   "claude-opus-5-6"
		"gpt-6.1-sol": "*": claude:   "claude-opus-5-5"
		"gpt-6-sol": "*": claude:     "claude-opus-5"
		"gpt-6.1-terra": "*": claude: "claude-sonnet-5-6"
		"gpt-6-luna": {
			"*": claude: "claude-sonnet-5-5"
			low: claude: "claude-haiku-5-5"
		}
		"gpt-5.6-sol": "*": claude:   "claude-fable-5"
		"gpt-5.6-terra": "*": claude: "claude-opus-4-8"
		"gpt-5.6-luna": "*": claude:  "claude-sonnet-5"
		"gpt-5.5": {
			"*": claude: "claude-sonnet-4-6"
			xhigh: {claude: "claude-opus-4-8", effort: "medium"}
		}

		"phax-mistral-medium-3.5-off": "*": {claude: "claude-haiku-4-5-20251001", effort: "none"}
		"phax-mistral-medium-3.5-low": "*": claude:    "claude-sonnet-4-6"
		"phax-mistral-medium-3.5-medium": "*": claude: "claude-sonnet-4-6"
		"phax-mistral-medium-3.5-high": "*": claude:   "claude-sonnet-4-6"
		"phax-mistral-medium-3.5-max": "*": claude:    "claude-sonnet-4-6"

		"gemini-2.5-pro": "*": {claude: "claude-opus-5-6", relation: "downgrade"}
		"gemini-3.5-flash": "*": {claude: "claude-sonnet-5-6", relation: "fallback"}
		"gemini-3.1-flash-lite": "*": {claude: "claude-haiku-5-5", relation: "fallback"}
	}
}
