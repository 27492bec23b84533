package schemas

// One line of semantic.jsonl, which --trace writes.
#TelemetryLine: {
	#TelemetryHead
	msg!:         "transition"
	event!:       string
	disposition!: "Handled" | "Ignored" | "Stale" | "Rejected" | "Unexpected"
	from!:        string
	to!:          string
} | {
	#TelemetryHead
	#AdapterCall
	msg!: "adapter call"
} | {
	#TelemetryHead
	#AdapterCall
	msg!:      "adapter failure"
	kind!:     #FailureKind
	exitCode!: int
	cause!:    string
	excerpt!:  string
} | {
	#TelemetryHead
	msg!:     "gate"
	command!: string
	passed!:  bool
	took!:    #Elapsed
} | {
	#TelemetryHead
	msg!:  "artifact"
	kind!: "saved-work" | "record" | "branch"
	name!: string
}

#TelemetryHead: {
	version!: 1
	time!:    #Time
	level!:   "info" | "error"
	run!:     string
	node?:    string
}

#AdapterCall: {
	adapter!:      string
	operation!:    #Step
	model!:        string
	inputTokens!:  #Count
	outputTokens!: #Count
	costUSD!:      number & >=0
}
