package main

type viewCommands struct {
	Logs   logsCmd   `cmd:"" help:"Print what a run's agents did and what its commands wrote."`
	Report reportCmd `cmd:"" help:"Report on a run's time and cost, as text or one page; or make a bundle for a bug report."`
}
