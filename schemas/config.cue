package schemas

// One layer of configuration: phax.cue, ~/.phax/config.cue or phax.local.cue.
#Config: {
	"$schema"?: string
	version?:   1
	name?:      string
	// The folder for state, in place of ~/.phax. PHAX_HOME comes first.
	state?: root?: #Text
	commands: {
		// Run in a worktree whenever setupInputs change.
		setup?: [...#Command]
		// Run when an agent changed one of the manifests. Their edits are kept.
		lock?: [...#Command]
		// Run before a worktree is removed.
		cleanup?: [...#Command]
		timeout: *"30m" | #Duration
	}
	setupInputs?: [...#Path]
	manifests?: [...#Path]
	// The files whose conflicts the lock commands settle.
	lockFiles?: [...#Path] @merge(add)
	// What a test is. A fix that needs to change one waits for approval. An entry that starts with ! takes paths out.
	tests?: [...#Path] @merge(add)
	// The files that say which tests run, and how. Like tests, but adding one counts too.
	testSettings?: [...#Path] @merge(add)
	// Ignored files to bring into worktrees.
	copy?: [...#Path] @merge(add)
	// What an agent may change only if the phase's files name the very path.
	protect?: [...#Path] @merge(add)
	gateProfiles?: #GateProfiles
	// Folders of a monorepo whose gates run there, for phases that change them.
	workspaces?: [...{
		id?:           string
		name?:         string
		path!:         #Path
		gateProfiles?: #GateProfiles
	}] @merge(add)
	agent: {
		maxFixAttempts: *2 | #FixAttempts
		timeout:        *"60m" | #Duration
		idleTimeout:    *"15m" | #Duration
		// How often a call is repeated after a passing error, such as an overload.
		retries: *3 | #FixAttempts
		// The first pause before such a repeat. It doubles each time.
		backoff: *"5s" | #Duration
		// The longest wait for a usage limit to reset.
		maxWait: *"6h" | #Duration | "0s"
		extractPlan: {
			model:  *"haiku" | #Model
			effort: *"low" | #Effort
		}
	}
	// Phases at once.
	jobs: *4 | #Jobs
	// Gate suites at once, across the repository's runs. By default jobs where each has its own loopback, and else 1.
	gateJobs?: #Jobs
	security: {
		// secure, isolated, unsafe, or one of profiles.
		profile: *"secure" | string
		profiles?: [#Name]: #SecurityProfile
		#Permissions
	}
	// What a change that deviates from a phase's files does.
	fileReconciliation: mode: *"report_only" | "warn" | "fail"
	orient?: command?:        #Command
	// End each commit with your Signed-off-by.
	commit: signoff: *false | bool
	records: {
		transcript: *false | bool
		// Where records sync goes: this repository's remote, or another repository.
		destination?: {
			kind:    *"in-repo" | "repo"
			remote?: #Remote
		}
		autoPush: *false | bool
	}
	review: {
		compliance: {
			// Review each finished run.
			enabled: *false | bool
			model:   *"sonnet" | #Model
			effort:  *"medium" | #Effort
		}
		code: {
			model:  *"opus" | #Model
			effort: *"high" | #Effort
		}
	}
	publish: {
		auto:              *false | bool
		remote:            *"origin" | #Remote
		provider?:         "github"
		pushBranch:        *true | bool
		createPullRequest: *true | bool
		baseBranch?:       #Remote
		title?:            string
	}
	executor: {
		kind:             *"local" | "temporal"
		address?:         string
		namespace?:       string
		taskQueue:        *"phax" | #Text
		remote:           *"origin" | #Remote
		heartbeatTimeout: *"30s" | #Duration
	}
}

#GateProfiles: [string]: [...#Gate] @merge(add)

#Jobs: int & >=1 & <=1024 @want("a whole number from 1 to 1024")

#Port: int & >=1 & <=65535 @want("a port from 1 to 65535")

#Remote: =~"^[^-\\s]" @want("a name or address that does not start with a dash")

// A project's own profile, on top of a built-in one or another of its own.
#SecurityProfile: {
	extends: *"secure" | string
	#Permissions
}

#Permissions: {
	// If set, the only commands that the agent may run besides the gates. "*" is any.
	agentCommands?: [...#Text] @merge(add)
	// Variables that commands get besides those of the toolchains.
	passEnv?: [...#Text] @merge(add)
	filesystem?: {
		allowRead?: [...#Path] @merge(add)
		allowWrite?: [...#Path] @merge(add)
	}
	network?: {
		profile?: "provider-only" | "dev-allowlist" | "open"
		// Hosts besides the package registries. One with no port means 80 and 443.
		allowDomains?: [...#Text] @merge(add)
		// Ports of this machine's loopback that commands can reach.
		allowLocal?: [...#Port] @merge(add)
	}
	mcp?: {
		mode?: "disabled" | "local-only" | "allowlist" | "provider-default"
		// MCP config files.
		allow?: [...#Path] @merge(add)
	}
}
