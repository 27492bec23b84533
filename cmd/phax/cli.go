package main

import "github.com/alecthomas/kong"

// version is set by the linker in a release.
var version = "dev"

// cli is the whole command line. Each area lists its commands in a commands_*.go file.
type cli struct {
	globals
	setupCommands
	planCommands
	runCommands
	viewCommands
	reviewCommands
	traceCommands
	providerCommands
}

type globals struct {
	Verbose bool             `help:"Log every transition, agent call and gate to stderr."`
	Trace   bool             `help:"Write the same events to the run's semantic.jsonl."`
	Version kong.VersionFlag `help:"Print the version."`
}

func parserOptions() []kong.Option {
	return []kong.Option{
		kong.Name("phax"),
		kong.Description("A build system for coding agents."),
		kong.Vars{"version": "phax " + version},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
	}
}
