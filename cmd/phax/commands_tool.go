package main

type toolCommands struct {
	Schema struct {
		Upgrade schemaUpgradeCmd `cmd:"" help:"Write this version's schemas into the repository, for editors."`
		Print   schemaPrintCmd   `cmd:"" help:"Print the JSON Schema of a file that phax reads or writes."`
	} `cmd:"" help:"Install or print the schemas of phax's files."`
	Completions  completionsCmd  `cmd:"" help:"Print the completion script for bash, zsh or fish."`
	CompleteWord completeWordCmd `cmd:"" hidden:"" help:"Print what the last word of a command line may become."`
}
