package schemas

// A plan: phases of work and the order among them.
#Plan: {
	"$schema"?: string
	// The run's name. The result is the branch phax/<name>.
	name!:  #Name
	title?: string
	// Shared by every phase's prompt.
	context?: string
	// The default for the phases, and what repairs joins and the result.
	model:  *"sonnet" | #Model
	effort: *"medium" | #Effort
	// The default for the phases.
	escalate?: #Escalate
	// One of the project's gateProfiles.
	gateProfile?: string
	// Commands that the agent may run, on top of security.agentCommands.
	requiredCommands?: [...#Text]
	// A plan that has a status runs only while it is approved and fresh.
	status?: #Status
	// The spec that the plan carries out.
	sourceSpec?: null | #Path
	approved?:   #Approval
	phases!: [#Name]: #Phase
}

#Status: "Draft" | "Approved" | "Stale" | "Abandoned" | "Completed"

// A phase has either prompt or run.
#Phase: #PhaseFields

// The matchN in rules/plan.cue would leave a plain struct open to any field, but not another definition.

#PhaseFields: {
	title?: string
	// What an agent is to do.
	prompt?: #Text
	// A command that does the work, such as a codemod.
	run?: #Command
	// The phases that must be done first.
	needs?: [...string]
	// What the phase plans to change.
	files?: {
		create?: [...#Path]
		edit?: [...#Path]
		optional?: [...#Path]
		delete?: [...#Path]
	}
	// A change to these makes the agent run again.
	inputs?: [...#Path]
	// Gates for this phase only, on top of the project's.
	gates?: [...#Gate]
	commit?: {
		subject?: !~"\\n" @want("one line")
		body?:    string
	}
	model?:          #Model
	effort?:         #Effort
	escalate?:       #Escalate
	timeout?:        #Duration
	maxFixAttempts?: #FixAttempts
	budgetUSD?:      number & >0 & <=1e6 @want("an amount of dollars above zero")
	#PhaseOptions
}

// The fields that a compiled phase keeps as they were written. #CompiledPhase embeds them too, so
// each must stay optional, and go on allowing every value that a release has allowed.
#PhaseOptions: {
	// Wait for a person before dependents start.
	approve?: bool
	// Changing nothing is no error.
	allowEmpty?: bool
}

// The model and effort of the last fix attempt. What is left out stays the phase's.
#Escalate: {
	model?:  #Model
	effort?: #Effort
}

// What phax artifact approve records in a plan.
#Approval: {
	// The plan and what it imports or embeds.
	hash?: string
	// The hash of its spec.
	spec?: string
	// The commit that it was approved against.
	base?: string
}

// phax-plan.json: a chain of phases, as extract-plan writes it. It is turned into a #Plan.
#ExtractedPlan: {
	"$schema"?: string
	version!:   1
	run!: {
		shortName!: string
		title?:     string
		// The branch is always phax/<shortName>.
		branch?:  string
		context?: string
		requiredCommands?: [...string]
	}
	phases!: [...{
		id!:    string
		title?: string
		// Without it, the text is that of the phase in the plan.md beside the file.
		prompt?:             string
		model?:              string
		effort?:             string
		planMarkdownAnchor?: string
		plannedFilesToCreate?: [...string]
		plannedFilesToEdit?: [...string]
		optionalFilesToEdit?: [...string]
		plannedFilesToDelete?: [...string]
		commit?: {subject?: string, body?: string}
	}]
}
