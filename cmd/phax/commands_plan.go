package main

type planCommands struct {
	Vet    vetCmd    `cmd:"" aliases:"validate" help:"Check the configuration and plans, without running anything."`
	Graph  graphCmd  `cmd:"" help:"Print a plan's phases and their needs."`
	Config configCmd `cmd:"" help:"Print the merged configuration, and where each value is from."`
}
