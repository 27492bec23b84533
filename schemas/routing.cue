package schemas

// Both files, so that one evaluation serves for the two.
#RoutingFiles: {routing: #Routing, catalog: #Providers}

// ~/.phax/model-routing.cue: which provider gets a request, and which model stands for which.
#Routing: {
	"$schema"?: string
	version?:   2
	// The providers to try, in order. Claude Code is always the last.
	providerPriority: [...#Name]
	// Whether a provider may be used when its nearest model is weaker than the requested one.
	allowDowngrade: *true | bool
	// For each model that is not Claude's, by effort or "*" for all, the Claude model that it stands for.
	equivalence: [#Model]: [#EffortKey]: #Equivalent
	// Names that a plan may use for a family or a model.
	requestedModelNormalization: [#Model]: #Model
}

#EffortKey: "*" | #Effort

#Equivalent: {
	claude!: #Model
	// Left out, it is the same effort.
	effort?: #Effort
	// What the other model is when it replaces the Claude one.
	relation: *"equivalent" | "exact" | "upgrade" | "fallback" | "downgrade" | "no_equivalent"
}

// ~/.phax/providers.cue: the agent CLIs and their models.
#Providers: {
	"$schema"?: string
	providers: [#Name]: #Provider
}

#Provider: {
	enabled: *true | bool
	// A program on PATH, or an absolute path.
	executable!: #Text
	// The command that installs it, for error messages.
	install?: #Text
	// How many phases may use the provider at once.
	maxJobs?: int & >=1 @want("a whole number from 1")
	// An entry adds to the built-in ones, or changes the one with its id.
	families: [#Name]: models: [...#CatalogModel] @merge(add)

	// The hosts of the service, and the variables that name another. Isolated mode allows only these.
	domains?: [...#Text] @merge(add)
	baseURLEnv?: [...#Variable] @merge(add)
	// The variables that hold the login, and globs over its other ones, such as "GEMINI_*".
	// In isolated mode it gets no others but those of commands.
	keyEnv?: [...#Variable] @merge(add)
	settingsEnv?: [...#Text] @merge(add)
	// The folder with the login and the sessions, and a variable that moves it.
	stateDir?: =~"^(~/|/)[^/]" @want("a folder that starts with ~/ or /")
	stateEnv?: #Variable
	// The entries of that folder which the sandbox lets it write, and only read. Leave out of
	// stateWrite whatever can make a later run start a program. A name that ends in / is a folder.
	stateWrite: *["./"] | [...#Path]
	stateRead?: [...#Path]

	// For Mistral Vibe: the variable that selects the model, and the value of --agent.
	modelEnvVar?:  #Variable
	defaultAgent?: #Text

	// How to drive a CLI that phax has no adapter for.
	declared?: #Declared
}

#Variable: =~"^[A-Za-z_][A-Za-z0-9_]*$" @want("the name of an environment variable")

#CatalogModel: {
	id!: #Model
	efforts?: [...#Effort]
	status?: "active" | "deprecated"
	// US dollars per million tokens.
	price?: {input!: #Dollars, output!: #Dollars, cacheRead?: #Dollars, cacheWrite?: #Dollars}
}

#Dollars: number & >=0 @want("a number from 0")

// Arguments, variables and files may hold {model}, {effort}, {session}, {dir},
// {files} and {prompt}. Without {prompt} among the arguments, the prompt goes on stdin.
#Declared: {
	args?: [...string]
	// Added for a new session. With {session} here, phax chooses the id.
	start?: [...string]
	// Added to go on in a session. Without it, every call starts afresh.
	resume?: [...string]
	// Added for a model that has effort levels.
	effort?: [...string]
	// Added by what the call may do. A review needs readOnly, and plan extraction noTools.
	readWrite?: [...string]
	readOnly?: [...string]
	noTools?: [...string]
	// Added outside unsafe mode.
	noMCP?: [...string]
	noWeb?: [...string]
	// For a person's session, instead of args.
	interactive?: [...string]
	interactivePrompt?: [...string]
	env?: [#Variable]: string
	// Written to the folder {files} for each call.
	files?: [#Name]: string
	// How to read stdout as JSON lines. With none, all of stdout is the last message.
	events?: [...#EventRule]
	// The first rule that fits says what a failed call means. With none, it ends the phase.
	failures?: [...#FailureRule]
}

// A rule for the lines that have the values in "when". Every other string is a dotted path into the line.
#EventRule: {
	when?: [string]: string
	session?: #Text
	// "message" replaces the last message, "text" adds to it, and "tool" starts it afresh.
	message?: #Text
	text?:    #Text
	tool?:    #Text
	// The line reports a failed call, with this message.
	error?: #Text
	// The line ends a successful call. If any rule says so, a call without such a line has failed.
	done?: bool
	// These add up over the lines. "input" excludes cached tokens; "total" gives the output as the rest.
	input?:     #Text
	output?:    #Text
	cacheRead?: #Text
	total?:     #Text
	costUSD?:   #Text
}

#FailureRule: {
	exit?: [...int]
	// Text in the reported error or, without one, in stderr.
	contains?: #Text
	kind!:     "passing" | "usage_limit" | "no_session" | "login" | "fatal"
}
