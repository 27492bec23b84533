package main

type planCommands struct {
	Vet    vetCmd    `cmd:"" group:"Plans" aliases:"validate" help:"Check the configuration and plans, without running anything."`
	Graph  graphCmd  `cmd:"" group:"Plans" help:"Print a plan's phases and their needs."`
	Config configCmd `cmd:"" group:"Plans" help:"Print the merged configuration, and where each value is from."`
}
