package schemas

// What a run was started with. Layers are merged and defaults applied, so nothing here has a default.
#Spec: {
	name!:     #Name
	plan!:     #CompiledPlan
	config!:   #CompiledConfig
	base!:     #ObjectID
	baseTree!: #ObjectID
	// The branch that was checked out, if the base is its tip.
	baseBranch?: string
	// The command line that compiles the plan again.
	command!: string
	only?:    string
	// Set if a flag chose the number of phases at once.
	jobs?: #Jobs
	providerPriority?: [...string]
	budgetUSD?:  number
	dropReview?: bool
	regate?:     bool
}

#CompiledPlan: {
	name!:    #Name
	title?:   string
	context?: string
	#Choice
	status?: #Status
	requiredCommands?: [...string]
	gates?: [...#CompiledGate]
	phases!: null | [...#CompiledPhase]
	path!: string
	// The repository's files that make up the plan.
	sources?: [...string]
}

#CompiledPhase: {
	id!:     string
	title?:  string
	prompt?: string
	run?:    #Argv
	needs?: [...string]
	files?: {
		create?: [...string]
		edit?: [...string]
		optional?: [...string]
		delete?: [...string]
	}
	inputs?: [...string]
	gates?: [...#CompiledGate]
	commit?: {
		subject?: string
		body?:    string
	}
	#Choice
	escalate?:       #Choice
	timeout!:        #Elapsed
	maxFixAttempts!: #Count
	budgetUSD?:      number
	#PhaseOptions
}

#Choice: {
	model?:  #Model
	effort?: #Effort
}

// A command, split into words.
#Argv: {
	// The leading VAR=x words.
	env?: [...string]
	argv!: [...string]
}

#CompiledGate: {
	command!: #Argv
	timeout!: #Elapsed
	surface!: string
	firing!:  string
	output!:  string
	inputs?: [...string]
	// The workspace that it runs in.
	dir?: string
}

#CompiledConfig: {
	name?: string
	// The folder for state.
	home!: string
	commands!: {
		setup?: [...#Argv]
		lock?: [...#Argv]
		cleanup?: [...#Argv]
		timeout!: #Elapsed
	}
	setupInputs!: null | [...string]
	manifests!: null | [...string]
	copy?: [...string]
	protect!: [...string]
	lockFiles?: [...string]
	tests?: [...string]
	testSettings?: [...string]
	commit?: {
		signoff?: bool
		// The name and address of the person who started the run.
		signer?: string
	}
	agent!: {
		maxFixAttempts!: #Count
		timeout!:        #Elapsed
		idleTimeout!:    #Elapsed
		retries!:        #Count
		backoff!:        #Elapsed
		maxWait!:        #Elapsed
		extractPlan!:    #Choice
	}
	// resume --jobs has no upper bound, and a job holds what it set.
	jobs!:               int & >=1
	gateJobs!:           0 | #Jobs
	security!:           #CompiledSecurity
	fileReconciliation!: string
	orient?:             #Argv
	records!: {
		transcript!: bool
		remote?:     string
		autoPush!:   bool
	}
	review!: {
		autoCompliance!: bool
		compliance!:     #Choice
		code!:           #Choice
	}
	publish!: {
		auto!:              bool
		remote!:            string
		pushBranch!:        bool
		createPullRequest!: bool
		baseBranch?:        string
		title?:             string
	}
	executor!: {
		kind!:             string
		address?:          string
		namespace?:        string
		taskQueue!:        string
		remote!:           string
		heartbeatTimeout!: #Elapsed
	}
}

#CompiledSecurity: {
	// The name that was asked for, and the built-in mode under it.
	profile!: string
	mode!:    #Mode
	agentCommands?: [...string]
	allowRead?: [...string]
	allowWrite?: [...string]
	passEnv?: [...string]
	network!: {
		profile!: string
		allowDomains?: [...string]
		allowLocal?: [...#Port]
	}
	mcp!: {
		mode!: string
		allow?: [...string]
	}
	// The project's grants that --security took away.
	dropped?: [...string]
	// Stored by version 0.1.0, and not read.
	caches?: [...string]
	toolchains?: [...string]
	credentials?: [...string]
	secretEnv?: [...string]
}
