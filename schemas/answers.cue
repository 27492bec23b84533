package schemas

// What models are asked to answer. A field's comment is its description in the JSON Schema that they are sent.
// That schema requires every field, since only such a one can be enforced. What is optional
// here may be missing from the answer of a CLI that enforces none.

#ComplianceAnswer: {
	verdict!: "conformant" | "conformant-with-deviations" | "divergent"
	summary?: string
	findings?: null | [...{
		phase?: string
		text?:  string
	}]
}

// The answer is kept, and compiled as an #ExtractedPlan.
#ExtractionAnswer: {
	// always 1
	version?: int
	run?: {
		// the title in lower-case letters, digits and dashes
		shortName?: string
		title?:     string
		// phax/ and the short name
		branch?: string
		// the text that holds for every phase, word for word
		context?: string
		// programs that the document says the agent must be allowed to run
		requiredCommands?: [...string]
	}
	// in the order in which they are to run
	phases?: [...{
		// phase-01, phase-02 and so on
		id?:    string
		title?: string
		// empty unless the document names one
		model?: string
		// empty unless the document names one
		effort?:             string
		planMarkdownAnchor?: string
		// all that the document says of this phase, word for word
		prompt?: string
		plannedFilesToCreate?: [...string]
		plannedFilesToEdit?: [...string]
		optionalFilesToEdit?: [...string]
		plannedFilesToDelete?: [...string]
		commit?: {subject?: string, body?: string}
	}]
}
