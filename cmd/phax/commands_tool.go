package main

type toolCommands struct {
	Completions  completionsCmd  `cmd:"" help:"Print the completion script for bash, zsh or fish."`
	CompleteWord completeWordCmd `cmd:"" hidden:"" help:"Print what the last word of a command line may become."`
}
