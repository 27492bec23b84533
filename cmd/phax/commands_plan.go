package main

type planCommands struct {
	Vet         vetCmd         `cmd:"" aliases:"validate" help:"Check the configuration and plans, without running anything."`
	Graph       graphCmd       `cmd:"" help:"Print a plan's phases and their needs."`
	Config      configCmd      `cmd:"" help:"Print the merged configuration, and where each value is from."`
	ExtractPlan extractPlanCmd `cmd:"" help:"Turn a plan in Markdown into CUE or phax-plan.json."`
	Artifact    artifactCmd    `cmd:"" help:"Show or change the status of a spec or plan."`
	Plans       plansCmd       `cmd:"" help:"Find plans that are stale or that overlap."`
	AdjustPlan  adjustPlanCmd  `cmd:"" help:"Revise a plan with an agent, after another run has landed."`
}

type plansCmd struct {
	Status  plansStatusCmd  `cmd:"" help:"Say which approved plans are stale, and why."`
	Overlap plansOverlapCmd `cmd:"" help:"Say which plans plan the same files, and which can run together."`
}
