package main

import (
	"phax.dev/phax/cmd/internal/cli/doctor"
	"phax.dev/phax/cmd/internal/cli/inspect"
	"phax.dev/phax/cmd/internal/cli/plan"
	"phax.dev/phax/cmd/internal/cli/provider"
	"phax.dev/phax/cmd/internal/cli/records"
	"phax.dev/phax/cmd/internal/cli/review"
	"phax.dev/phax/cmd/internal/cli/run"
	"phax.dev/phax/cmd/internal/cli/setup"
	"phax.dev/phax/cmd/internal/cli/trace"
)

// commandLine is the table of all commands. Within a section of the help, they keep this order.
type commandLine struct {
	globals
	planCommands     `group:"plan"`
	runCommands      `group:"run"`
	viewCommands     `group:"look"`
	traceCommands    `group:"look"`
	reviewCommands   `group:"review"`
	setupCommands    `group:"setup"`
	providerCommands `group:"setup"`
	toolCommands     `group:"setup"`
}

// callAgents are the commands that pay for agents, and so must not end or wait because of whoever reads their output.
var callAgents = []string{
	"phax run", "phax resume", "phax plan", "phax extract-plan", "phax adjust-plan",
	"phax review-compliance", "phax review-code",
}

type planCommands struct {
	Vet         plan.VetCmd      `cmd:"" aliases:"validate" help:"Check the configuration and plans, without running anything."`
	Graph       plan.GraphCmd    `cmd:"" help:"Print a plan's phases and their needs."`
	Config      setup.ConfigCmd  `cmd:"" help:"Print the merged configuration, and where each value is from."`
	ExtractPlan plan.ExtractCmd  `cmd:"" help:"Turn a plan in Markdown into CUE or phax-plan.json."`
	Artifact    plan.ArtifactCmd `cmd:"" help:"Show or change the status of a spec or plan."`
	Plans       plansCmd         `cmd:"" help:"Find plans that are stale or that overlap."`
	AdjustPlan  plan.AdjustCmd   `cmd:"" help:"Revise a plan with an agent, after another run has landed."`
}

type plansCmd struct {
	Status  plan.StatusCmd  `cmd:"" help:"Say which approved plans are stale, and why."`
	Overlap plan.OverlapCmd `cmd:"" help:"Say which plans plan the same files, and which can run together."`
}

type runCommands struct {
	Run        run.Cmd           `cmd:"" help:"Run a plan, redoing only what changed, and leave one branch to review."`
	Resume     run.ResumeCmd     `cmd:"" help:"Go on with a run that has stopped."`
	Status     inspect.StatusCmd `cmd:"" help:"Show a run's phases, cost and next step."`
	Ls         inspect.LsCmd     `cmd:"" help:"List this repository's runs."`
	Path       run.PathCmd       `cmd:"" help:"Print the path of a run's review worktree, or of a phase's."`
	Why        run.WhyCmd        `cmd:"" help:"Say whether a phase would run, and which input changed."`
	Approve    run.ApproveCmd    `cmd:"" help:"Let the dependents of a finished phase start."`
	Answer     run.AnswerCmd     `cmd:"" help:"Answer the question that a phase's agent asked."`
	ResetPhase run.ResetPhaseCmd `cmd:"" help:"Set a phase's work aside, so that it and its dependents are done again."`
	Unlock     run.UnlockCmd     `cmd:"" help:"Say which process holds a run, or stop it."`
	Archive    run.ArchiveCmd    `cmd:"" help:"Remove a run's worktrees and free its name. Its branch and records stay."`
}

type viewCommands struct {
	Logs   run.LogsCmd       `cmd:"" help:"Print what a run's agents did and what its commands wrote."`
	Report inspect.ReportCmd `cmd:"" help:"Report on a run's time and cost, as text or one page; or make a bundle for a bug report."`
}

type traceCommands struct {
	TraceCmd trace.Cmd    `cmd:"" name:"trace" help:"Step through what an agent did, in a run or in any transcript."`
	MCP      trace.MCPCmd `cmd:"" name:"mcp" help:"Serve runs and transcripts to an MCP client, read-only, on stdio."`
}

type reviewCommands struct {
	ReviewHandoff    review.HandoffCmd     `cmd:"" help:"Print a run's review: each phase's intent, deviations, changed tests, gates, security and cost."`
	ReviewCompliance review.ComplianceCmd  `cmd:"" help:"Have a read-only agent judge a run's diff against its plan."`
	ReviewCode       review.CodeCmd        `cmd:"" help:"Have an agent review a run's code, and discuss it in that session."`
	PublishPR        review.PublishPRCmd   `cmd:"" name:"publish-pr" help:"Push a run's branch, and open or update its pull request."`
	Enter            review.EnterCmd       `cmd:"" help:"Join the agent session of a run's stopped or last phase."`
	EnterPhase       review.EnterPhaseCmd  `cmd:"" help:"Join the agent session of one phase."`
	SessionInfo      review.SessionInfoCmd `cmd:"" help:"List a run's agent sessions."`
	Shell            review.ShellCmd       `cmd:"" help:"Start your shell in a run's worktree."`
	Open             review.OpenCmd        `cmd:"" help:"Open a run's worktree with the system's opener."`
	Orient           review.OrientCmd      `cmd:"" help:"Ask the project's orient command about files, or for one row in full."`
	Records          recordsCmd            `cmd:"" help:"List, explain, share and prune the records of finished work."`
}

type recordsCmd struct {
	Init    records.InitCmd    `cmd:"" help:"Set the remote that records are synced with."`
	List    records.ListCmd    `cmd:"" help:"List the records, the latest first."`
	Explain records.ExplainCmd `cmd:"" help:"Show the prompt, gates and handoff behind a commit."`
	Status  records.StatusCmd  `cmd:"" help:"Say where records go, and how many a sync would push."`
	Sync    records.SyncCmd    `cmd:"" help:"Fetch the remote's records, and push the new local ones."`
	Prune   records.PruneCmd   `cmd:"" help:"Drop old records and checkpoints that no run uses."`
}

type setupCommands struct {
	Init   setup.InitCmd `cmd:"" help:"Set this repository up: a config with its gates, and an example plan."`
	Doctor doctor.Cmd    `cmd:"" help:"Check git, the config, sandboxes, providers and logins."`
	Plan   plan.DraftCmd `cmd:"" help:"Have an agent read the repository and draft a plan."`
	Skills struct {
		Install setup.SkillsInstallCmd `cmd:"" help:"Install the skills for writing plans and using phax."`
	} `cmd:"" help:"Teach an agent CLI to work with phax."`
	Security struct {
		Status provider.SecurityStatusCmd `cmd:"" help:"Try each sandbox, and show what is enforced on this machine."`
	} `cmd:"" help:"Inspect the security modes."`
}

type providerCommands struct {
	Agent struct {
		Models  provider.ModelsCmd  `cmd:"" help:"List the model catalog."`
		Resolve provider.ResolveCmd `cmd:"" help:"Show which provider, model and effort a request gets, and why."`
		Probe   provider.ProbeCmd   `cmd:"" help:"Check which agent CLIs are installed and can run in this security mode."`
		Setup   struct {
			Providers   provider.SetupProvidersCmd `cmd:"" help:"Enable the providers that are installed, and disable the others."`
			MistralVibe provider.SetupVibeCmd      `cmd:"" help:"Add phax's model aliases to Mistral Vibe's config."`
		} `cmd:"" help:"Set providers up."`
	} `cmd:"" help:"Inspect and set up agent CLIs and model routing."`
}

type toolCommands struct {
	Schema struct {
		Upgrade setup.SchemaUpgradeCmd `cmd:"" help:"Write this version's schemas into the repository, for editors."`
		Print   setup.SchemaPrintCmd   `cmd:"" help:"Print the JSON Schema of a file that phax reads or writes."`
	} `cmd:"" help:"Install or print the schemas of phax's files."`
	Completions  setup.CompletionsCmd  `cmd:"" help:"Print the completion script for bash, zsh or fish."`
	CompleteWord setup.CompleteWordCmd `cmd:"" hidden:"" help:"Print what the last word of a command line may become."`
}
