package main

type runCommands struct {
	Run        runCmd        `cmd:"" help:"Run a plan, redoing only what changed, and leave one branch to review."`
	Resume     resumeCmd     `cmd:"" help:"Go on with a run that has stopped."`
	Status     statusCmd     `cmd:"" help:"Show a run's phases, cost and next step."`
	Ls         lsCmd         `cmd:"" help:"List this repository's runs."`
	Path       pathCmd       `cmd:"" help:"Print the path of a run's review worktree, or of a phase's."`
	Why        whyCmd        `cmd:"" help:"Say whether a phase would run, and which input changed."`
	Approve    approveCmd    `cmd:"" help:"Let the dependents of a finished phase start."`
	Answer     answerCmd     `cmd:"" help:"Answer the question that a phase's agent asked."`
	ResetPhase resetPhaseCmd `cmd:"" help:"Set a phase's work aside, so that it and its dependents are done again."`
	Unlock     unlockCmd     `cmd:"" help:"Say which process holds a run, or stop it."`
	Archive    archiveCmd    `cmd:"" help:"Remove a run's worktrees and free its name. Its branch and records stay."`
}
