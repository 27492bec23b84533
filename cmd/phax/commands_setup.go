package main

type setupCommands struct {
	Init   initCmd   `cmd:"" help:"Set this repository up: a config with its gates, and an example plan."`
	Doctor doctorCmd `cmd:"" help:"Check git, the config, sandboxes, providers and logins."`
	Plan   draftCmd  `cmd:"" help:"Have an agent read the repository and draft a plan."`
	Skills struct {
		Install skillsInstallCmd `cmd:"" help:"Install the skills for writing plans and using phax."`
	} `cmd:"" help:"Teach an agent CLI to work with phax."`
	Security struct {
		Status securityStatusCmd `cmd:"" help:"Try each sandbox, and show what is enforced on this machine."`
	} `cmd:"" help:"Inspect the security modes."`
}
