package schemas

// A run's compliance.json: an agent's verdict on a commit against the plan.
#Compliance: {
	version!: 1
	commit!:  #ObjectID
	// A digest of the question.
	asked!:   string
	model!:   string
	costUSD!: number & >=0
	verdict!: "conformant" | "conformant-with-deviations" | "divergent" | "inconclusive"
	summary!: string
	findings!: null | [...{
		phase!: string
		text!:  string
	}]
}

// A run's code-review.json: an agent's review of a commit, and its session.
#CodeReview: {
	version!:   1
	commit!:    #ObjectID
	sessionId!: string
	provider!:  string
	model!:     string
	effort?:    string
	costUSD!:   number & >=0
	findings!:  string
}
