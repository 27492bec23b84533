// Package doctor holds the command that checks all that a run needs.
package doctor

import (
	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/exec/action/doctor"
)

type Cmd struct {
	Gates       bool   `help:"Also run setup and the gates, confined, on the current commit."`
	GateProfile string `placeholder:"NAME" help:"The gate profile to try, if there are several."`
	Security    string `placeholder:"MODE" help:"The security profile, instead of the configured one."`
	JSON        bool   `help:"Print JSON."`
}

func (Cmd) Help() string {
	return `Checks all that a run needs, and says how to mend what is missing. It calls no model and
leaves your checkout alone. If a check fails, the exit code is the one that a run would give.`
}

func (c Cmd) Run(env *cli.Env) error {
	report := doctor.Examine(env.Ctx, doctor.Request{
		Security:    c.Security,
		GateProfile: c.GateProfile,
		Gates:       c.Gates,
		Notify:      func(message string) { env.Notef("%s", message) },
		OnFinding: func(f doctor.Finding) {
			if !c.JSON {
				printFinding(env, f)
			}
		},
	})
	if err := env.Ctx.Err(); err != nil {
		return err
	}
	switch {
	case c.JSON:
		if err := cli.PrintJSON(env, report); err != nil {
			return err
		}
	case report.OK && !c.Gates:
		env.Notef("Next: phax doctor --gates")
	case report.OK:
		env.Notef(`Next: phax plan "your goal"`)
	}
	if !report.OK {
		return cli.Reported(report.Exit)
	}
	return nil
}

func printFinding(env *cli.Env, f doctor.Finding) {
	const indent = "      "
	env.Printf("%-5s %-13s %s\n", f.Status, f.Name, f.Message)
	if f.Detail != "" {
		env.Printf("%s\n", term.Indent(f.Detail, indent+"| "))
	}
	if f.Next != "" {
		env.Printf("%sNext: %s\n", indent, f.Next)
	}
}
