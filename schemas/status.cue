package schemas

// run-status.json: a run in one line. It is derived from the journal.
#RunStatus: {
	version!:    1
	name!:       #Name
	state!:      #RunState
	title?:      string
	plan?:       string
	branch?:     string
	commit?:     #ObjectID
	phaseCount!: #Count
	phasesDone!: #Count
	costUSD!:    number & >=0
	updated?:    #Time
	// The size of the journal that this was derived from.
	journalBytes?: #Count
	error?:        string
}

// status.json: the state of one node. It is derived from the journal.
#NodeStatus: {
	version!: 1
	#Vertex
	state!: #NodeState
	step?:  #Step
	// How often the node was started.
	"try"!:    #Count
	calling?:  bool
	provider?: string
	model?:    string
	effort?:   string
	session?:  #Session
	worktree?: string
	usage!:    #Usage
	started?:  #Time
	ended?:    #Time
	// When the usage limit that the node waits for ends.
	until?:  #Time
	result?: #Result
	error?:  #Stop
}

// security.json: what was really enforced on a node.
#SecurityReport: {
	version!: 1
	profile!: string
	mode!:    #Mode
	// Setup, gates and command phases.
	commands!: {
		#Confinement

		// The variables that they do not get.
		withheldEnv?: [...string]
		network!: "open" | "filtered"
		// What the profile allows beyond the default.
		grants?: [...string]
		// In the fence, how to get the box.
		toGetTheBox?: string
	}
	// Absent if no agent was called.
	agent?: {
		#Confinement
		provider!:        string
		networkFiltered!: bool
		// The allowlist, if commandsEnforced.
		commands?: [...string]
		commandsEnforced!: bool
		// The only servers that can start, if mcpEnforced.
		mcpServers?: [...string]
		mcpEnforced!: bool
		hooksOff!:    bool
		webOff!:      bool
		// The providers that were passed over, with the reasons.
		skipped?: [...string]
	}
}

#Confinement: {
	mode!: #Mode
	// The mechanism, or "none".
	sandbox!: string
	// How strong it is. Absent if nothing is confined.
	strength?: "box" | "fence"
	writable?: [...string]
	hidden?: [...string]
	// The only hosts that can be reached, if the network is filtered.
	domains?: [...string]
	// What the mode asks for and this machine or provider leaves open.
	gaps?: [...string]
}

// The file beside a worktree: what must be known of it after a crash.
#Slot: {
	version!: 1
	gitDir?:  string
	// The node that holds the worktree.
	owner?: {
		run!:  string
		node!: string
	}
	// The definition that the content belongs to.
	work?: string
	// Only "editing" content is somebody's work.
	activity!: "resetting" | "editing" | "testing"
	head?:     #ObjectID
	// The last content that is known to be under a ref.
	tree?: #ObjectID
	// The last setup that succeeded there.
	setup?: {
		commands!: string
		// The sandbox that it ran in.
		sandbox?: string
		tree?:     #ObjectID
	}
	// The files that setup made, and that copy brought. They are never work.
	made?: [...string]
	copied?: [...string]
	// When setup ended.
	madeAt?: #Time
	// The tree of the last checkout that wrote every file, and the files that others have written since.
	fresh?: #ObjectID
	staged?: [...string]
}
