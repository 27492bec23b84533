package main

type viewCommands struct {
	Logs logsCmd `cmd:"" help:"Print what a run's agents did and what its commands wrote."`
}
