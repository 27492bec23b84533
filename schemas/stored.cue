package schemas

// What the files that phax writes have in common.

// A time, as in RFC 3339.
#Time: =~"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]+(Z|[+-][0-9]{2}:[0-9]{2})$"

// A length of time, such as "1m30s".
#Elapsed: =~"^([0-9.]+(h|m|s|ms|µs|ns))+$"

// The id of a git object.
#ObjectID: =~"^[0-9a-f]{40}([0-9a-f]{24})?$"

#Count: int & >=0

#RunState: "created" | "running" | "stopping" | "moving_branch" | "review_open" | "completed" | "waiting" | "limited" | "failed" | "interrupted" | "archived"

#NodeState: "pending" | "queued" | "running" | "awaiting_limit" | "awaiting_answer" | "awaiting_approval" | "done" | "failed" | "blocked"

#NodeKind: "agent" | "command" | "join" | "result"

#Step: "checkout" | "setup" | "gates" | "commit" | "work" | "fix" | "handoff" | "merge" | "review"

#Outcome: "cached" | "replayed" | "ran"

#Mode: "secure" | "isolated" | "unsafe"

#FailureKind: "passing" | "usage_limit" | "budget" | "no_session" | "login" | "timeout" | "fatal"

// Tokens, and their cost in US dollars.
#Usage: {
	// Without cached tokens.
	input!:      #Count
	output!:     #Count
	cacheRead!:  #Count
	cacheWrite!: #Count
	costUSD!:    number & >=0
}

// An agent's session.
#Session: {
	id!: string
	// What was reported so far, for CLIs whose usage adds up over resumes.
	counted?: #Usage
}

// Why a node or a run stopped.
#Stop: {
	// phax's exit code for it.
	exit!:    int
	message!: string
	// An excerpt of the output that shows the cause.
	detail?: string
	// The command that goes on.
	next?: string
}

// What a finished node leaves for its dependents.
#Result: {
	outcome!: #Outcome
	commit!:  #ObjectID
	tree!:    #ObjectID
	workId!:  string
	output?: string
	// The commit that holds the node's record.
	record!:   string
	provider?: string
	model?:    string
	// What a reviewer should know.
	flags?: [...string]
	// The edits of tests that the run's result waits for a person to approve.
	testEdits?: [...#TestEdit]
}

// A node's place in a run: a phase, a join or the result.
#Vertex: {
	id!:   string
	kind!: #NodeKind
	// The nodes whose commits it starts from.
	needs?: [...string]
	// The phase that PHAX_PHASE names.
	"for"!: string
	// The length of the longest chain of phases from here on.
	rank!:    #Count
	approve?: bool
	// The keys of the work and the test edits that a person approved, with spaces between them.
	approved?: string
	// A token that only work done since --force or a reset can match.
	force?: string
	question?: {
		text!:   string
		answer?: string
	}
}
