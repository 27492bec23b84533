package main

type reviewCommands struct {
	ReviewHandoff    reviewHandoffCmd    `cmd:"" help:"Print a run's review: each phase's intent, deviations, changed tests, gates, security and cost."`
	ReviewCompliance reviewComplianceCmd `cmd:"" help:"Have a read-only agent judge a run's diff against its plan."`
	ReviewCode       reviewCodeCmd       `cmd:"" help:"Have an agent review a run's code, and discuss it in that session."`
	PublishPR        publishPRCmd        `cmd:"" name:"publish-pr" help:"Push a run's branch, and open or update its pull request."`
	Enter            enterCmd            `cmd:"" help:"Join the agent session of a run's stopped or last phase."`
	EnterPhase       enterPhaseCmd       `cmd:"" help:"Join the agent session of one phase."`
	SessionInfo      sessionInfoCmd      `cmd:"" help:"List a run's agent sessions."`
	Shell            shellCmd            `cmd:"" help:"Start your shell in a run's worktree."`
	Open             openCmd             `cmd:"" help:"Open a run's worktree with the system's opener."`
	Orient           orientCmd           `cmd:"" help:"Ask the project's orient command about files, or for one row in full."`
	Records          recordsCmd          `cmd:"" help:"List, explain, share and prune the records of finished work."`
}

type recordsCmd struct {
	Init    recordsInitCmd    `cmd:"" help:"Set the remote that records are synced with."`
	List    recordsListCmd    `cmd:"" help:"List the records, the latest first."`
	Explain recordsExplainCmd `cmd:"" help:"Show the prompt, gates and handoff behind a commit."`
	Status  recordsStatusCmd  `cmd:"" help:"Say where records go, and how many a sync would push."`
	Sync    recordsSyncCmd    `cmd:"" help:"Fetch the remote's records, and push the new local ones."`
	Prune   recordsPruneCmd   `cmd:"" help:"Drop old records and checkpoints that no run uses."`
}
