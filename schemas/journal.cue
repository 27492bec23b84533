package schemas

// One line of journal.jsonl, or a file in a run's inbox.
#JournalEntry: {
	version!: 1
	// It counts from 1, so that a lost line is noticed. In the inbox it is 0.
	seq!:    #Count
	signal!: #Signal
}

// When an event happened, and to what.
#Address: {
	time!: #Time
	// Absent for an event of the run itself.
	node?:  string
	"try"?: #Count
}

// An event, with its address.
#Signal: {
	#Address
	type!: "RunStarted"
	data!: {spec!: #Spec, graph!: [...#Vertex], usage?: #Usage, pullRequest?: string, worktree?: string, aside?: [...#Vertex]}
} | {
	#Address
	type!: "RunResumed"
	data!: {
		// resume --jobs has no upper bound.
		jobs?:     int & >=1
		security?: #CompiledSecurity
		executor?: string
		providerPriority?: [...string]
		budgetUSD?:  number
		dropReview?: bool
	}
} | {
	#Address
	type!: "GraphExtended"
	data!: {phases?: [...#CompiledPhase], graph!: [...#Vertex]}
} | {
	#Address
	type!: "BranchMoved"
	data!: {commit!: #ObjectID, worktree!: string}
} | {
	#Address
	type!: "BranchRefused" | "NodeFailed"
	data!: {error!: #Stop}
} | {
	#Address
	type!: "PullRequestOpened"
	data!: {url!: string}
} | {
	#Address
	type!: "ReviewFinished"
	data!: {usage!: #Usage}
} | {
	#Address
	type!: "StepStarted"
	data!: {step!: #Step, worktree?: string}
} | {
	#Address
	type!: "CallStarted"
	data!: {step!: #Step, provider!: string, model!: string, effort?: string}
} | {
	#Address
	type!: "CallFinished"
	data!: {session!: #Session, usage!: #Usage, failure?: #CallFailure}
} | {
	#Address
	type!: "GateFinished"
	data!: #GateResult
} | {
	#Address
	type!: "WorkSaved"
	data!: {ref!: string}
} | {
	#Address
	type!: "NodeSucceeded"
	data!: #Result
} | {
	#Address
	type!: "LimitHit"
	data!: {provider!: string, until!: #Time}
} | {
	#Address
	type!: "QuestionAsked" | "Answered"
	data!: {text!: string}
} | {
	#Address
	type!: "PhaseReset"
	data!: {force!: string}
} | {
	#Address
	type!: "StopRequested" | "RunArchived" | "NodeStarted" | "NodeInterrupted" | "LimitLifted" | "Approved"
	data!: close({})
}

#CallFailure: {
	kind!:    #FailureKind
	message!: string
	// When a usage limit ends, if the CLI said so.
	resetsAt?: #Time
	exitCode!: int
	// A bounded, masked piece of the CLI's output.
	excerpt?: string
}
