package schemas

// record.json, in a commit under refs/phax/records: a node that passed its gates.
#Record: {
	version!: 1 | 2
	plan!:    #Name
	node!:    string
	kind!:    #NodeKind
	run!:     #Name
	time!:    #Time
	// What the node was asked to do. Its digest names the record.
	definition!: #Key
	// What the work was held to.
	checks!: #Key
	// A digest of the trees that the node started from.
	input!: string
	// A digest of what the checks depended on outside the tree.
	surroundings?: string
	outcome!: #Outcome
	workId!:  string
	// A digest of a command phase's change.
	output?: string
	force?:   string
	// The commit that the run started from, and the one on which this work first passed.
	base?:   #ObjectID
	origin?: #ObjectID
	// The node's change in this record.
	#Span

	// An agent phase's change as it first passed, which is what a replay applies. In version 1,
	// any node's change as it was last edited.
	source!: #Span
	tree!:   #ObjectID
	// All that the node has needed, on any base.
	repairs?: [...#Repair]
	// The keys of the mends that its tree holds.
	mends?: [...string]
	landing?: #Landing
	// The record that this one replaced.
	previous?: #ObjectID
	#Work
	changes?: [...{
		path!:   string
		action!: "created" | "edited" | "deleted"
	}]
	// The paths whose change differs from the planned files.
	deviations?: [...{
		path!: string
		what!: string
	}]
	// What a reviewer should know.
	flags?: [...string]
	gates?: [...{
		#GateResult

		// A bounded, masked excerpt.
		output?: string
	}]
	// The edits of tests without which the gates fail.
	testEdits?: [...#TestEdit]
}

// The message of a commit under refs/phax/work, after its subject: a node's unfinished work.
#Checkpoint: {
	version!: 1 | 2
	// The record that was the latest when the work began.
	after?:   #ObjectID
	force?:   string
	outcome!: #Outcome
	workId!:  string
	input!:   string
	checks!:  string
	start!:   #ObjectID
	tree!:    #ObjectID
	// The tree as git last merged it, before any fix, and as the lock commands left it.
	merged?: #ObjectID
	worked?: #ObjectID
	locked?: #ObjectID
	conflicts?: [...{
		path!:   string
		ours!:   #ConflictSide
		theirs!: #ConflictSide
	}]
	// The work holds more than a replay of its record.
	edited?: bool
	// The changes since the work that a person or a merge call made, and no fix.
	excused?: [...{
		path!:     string
		id?:       #ObjectID
		byPerson?: bool
	}]
	// The repairs that no record holds yet, and the keys of the mends that the tree holds.
	repairs?: [...#Repair]
	mends?: [...string]
	// No conflict stands, and their resolution is among the repairs.
	resolved?: bool
	// The tree that a check first refused, and a digest of the reason.
	refused?: {tree!: #ObjectID, refusal!: string}
	// Files that were written but are no part of the change.
	leftOut?: [...string]
	// The agent call that has started and not been dealt with.
	call?: {
		step!:     #Step
		prompt?:   string
		reply?:    string
		question?: string
	}
	// The agent was asked again for its handoff.
	asked?:    bool
	fixes?:    #Count
	spentUSD?: number & >=0
	// The files of the calls in the node's folder, less their endings.
	calls?: [...string]
	#Work
}

// A change that a node needed in one situation.
#Repair: {
	kind!: "resolution" | "fix" | "mend" | "undivided"
	// A digest of the refusal that a fix answered.
	refusal?: string
	// The base and the input that it was made on.
	base?:  #ObjectID
	input!: string
	// A mend that was part of the node's first pass.
	anywhere?: bool
	// A mend that came before the node's command.
	early?: bool
	time!:  #Time
	edits!: [...{
		path!:   string
		before?: #GitFile
		after?:  #GitFile
		// The key of the conflict that the path had.
		conflict?: string
		byPerson?: bool
	}]
}

// What the base's history says of a phase's work.
#Landing: {
	landed?: bool
	// What people have answered where history could not tell.
	rulings?: [...{commit!: #ObjectID, landed!: bool}]
}

// A cache key, as lines that can explain a rebuild.
#Key: null | [...{
	name!:  string
	value!: string
}]

// A change between two commits.
#Span: {
	start!:  #ObjectID
	commit!: #ObjectID
}

// What agents did for a node, over all its replays.
#Work: {
	provider?: string
	model?:    string
	effort?:   string
	session?:  #Session
	usage!:    #Usage
	handoff?:  string
	// The conflicted paths that an agent settled by naming a side.
	settled?: [...string]
	// What the agent tried and was not allowed.
	denials?: {
		// Commands that agentCommands does not list.
		commands?: #Count
		// Other uses of a tool, which a deny rule covers.
		tools?: #Count
		first?: string
	}
	// The calls' prompts and transcripts.
	files?: [...#GitFile]
}

#GitFile: {
	path?: string
	mode?: string
	id?:   #ObjectID
}

// A conflicted path as one side has it. It has no id if that side deleted it.
#ConflictSide: {
	side!: string
	#GitFile
}

#GateResult: {
	command!: string
	surface!: string
	passed!:  bool
	took!:    #Elapsed
}
