package schemas

// What a queue hands to a worker.
#Ticket: {
	format!: 1
	id!:     string
	// The job's ref on the remote, and the commit that it starts at.
	ref!:  string
	job!:  #ObjectID
	rank!: #Count
	// In nanoseconds.
	heartbeatTimeout!: #Count
}

// What a queue tells of a ticket: a worker's last heartbeat, or why there is none.
#Progress: {
	// The last entry that the worker has pushed.
	report?: #ObjectID
	events?: #EventBatch
	call?: {
		activity?: string
		costUSD?:  number
	}
	waiting?: string
	warning?: string
}

// Some of the events of one attempt at a job.
#EventBatch: {
	attempt!: string
	first!:   #Count
	signals?: [...#Signal]
}

// remote/NODE.json in a run's folder: a job that is out on a worker, so that resume can find it.
#Claim: {
	#Ticket
	node!: string
	// A digest of what the job was asked to do.
	work!: string
	// Where the job's part of the node's log begins.
	logStart!: #Count
	// By attempt, how many events have had their cost counted.
	counted?: [string]: #Count
	last?: {
		attempt!: string
		time!:    #Time
	}
}

// entry.json, in a commit under refs/phax/jobs. The first holds the job, and each later one a worker's report.
#JobEntry: {
	previous?:   #ObjectID
	job?:        #Job
	record?:     #ObjectID
	synced?:     #ObjectID
	checkpoint?: #ObjectID
	// Work that the worker has set aside.
	saved?: [...{
		Name!: string
		ID!:   #ObjectID
	}]
	// What is new in the node's files.
	pieces?: [...{
		name!:   string
		offset?: #Count
		size?:   #Count
		blob!:   #ObjectID
	}]
	events?: #EventBatch
	// Absent if another attempt is to finish the job.
	ending?: #Signal
}

// All that a machine needs to carry out one node.
#Job: {
	run!:     #Name
	command!: string
	node!:    #Vertex
	// It has no phases.
	plan!: #CompiledPlan
	// The node's phase, or the defaults for a repair.
	phase!:    #CompiledPhase
	config!:   #CompiledConfig
	base?:     #ObjectID
	baseTree!: #ObjectID
	inputs?:   string
	// A digest of what the checks depend on outside the tree.
	surroundings?: string
	// No earlier pass of the checks counts.
	regate?:  bool
	landing?: #Landing
	// The commits to start from, in the order of their merge.
	parents!: [...{
		id!:     string
		commit!: #ObjectID
		tree!:   #ObjectID
	}]
	needs?: [...{
		id!:     string
		title?:  string
		intent?: string
		workId!: string
		record!: #ObjectID
	}]
	route?:        #Route
	escalation?:   #Route
	noAgent?:      #Stop
	limitedUntil?: #Time
	// What is left of the run's budget.
	allowanceUSD?: number
}

// The provider and model that a call goes to.
#Route: {
	provider!:     string
	family!:       string
	model!:        string
	effort?:       string
	relationship!: string
	priced!:       bool
	price?: {input!: number, output!: number, cacheRead!: number, cacheWrite!: number}
	maxJobs?: #Count
	skipped?: [...string]
	warning?: string
	// The provider's entry in providers.cue, less its models.
	cli!: {
		executable!: string
		install?:    string
		domains?: [...string]
		baseURLEnv?: [...string]
		keyEnv?: [...string]
		settingsEnv?: [...string]
		stateDir?: string
		stateEnv?: string
		stateWrite?: [...string]
		stateRead?: [...string]
		modelEnvVar?:  string
		defaultAgent?: string
		declared?:     _
	}
}
