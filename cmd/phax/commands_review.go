package main

type reviewCommands struct {
	Records recordsCmd `cmd:"" help:"List, explain, share and prune the records of finished work."`
}

type recordsCmd struct {
	Init    recordsInitCmd    `cmd:"" help:"Set the remote that records are synced with."`
	List    recordsListCmd    `cmd:"" help:"List the records, the latest first."`
	Explain recordsExplainCmd `cmd:"" help:"Show the prompt, gates and handoff behind a commit."`
	Status  recordsStatusCmd  `cmd:"" help:"Say where records go, and how many a sync would push."`
	Sync    recordsSyncCmd    `cmd:"" help:"Fetch the remote's records, and push the new local ones."`
	Prune   recordsPruneCmd   `cmd:"" help:"Drop old records and checkpoints that no run uses."`
}
