// Package doctor holds the command that checks all that a run needs.
package doctor

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"phax.dev/phax/cmd/internal/cli"
	"phax.dev/phax/cmd/internal/term"
	"phax.dev/phax/eval/diag"
	"phax.dev/phax/exec/fault"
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

type checkStatus string

const (
	checkOK      checkStatus = "ok"
	checkWarning checkStatus = "warn"
	checkFailed  checkStatus = "fail"
)

type doctorCheck struct {
	Name    string      `json:"name"`
	Status  checkStatus `json:"status"`
	Message string      `json:"message"`
	Detail  string      `json:"detail,omitempty"`
	Next    string      `json:"next,omitempty"`
}

// checkup gathers the checks, and prints each as it is made unless it is quiet.
type checkup struct {
	OK     bool          `json:"ok"`
	Checks []doctorCheck `json:"checks"`

	env   *cli.Env
	quiet bool
	exit  fault.Kind
}

func (c Cmd) Run(env *cli.Env) error {
	u := &checkup{env: env, quiet: c.JSON}
	u.examine(c)
	if err := env.Ctx.Err(); err != nil {
		return err
	}
	u.OK = u.exit == 0
	switch {
	case c.JSON:
		if err := cli.PrintJSON(env, u); err != nil {
			return err
		}
	case u.OK && !c.Gates:
		env.Notef("Next: phax doctor --gates")
	case u.OK:
		env.Notef(`Next: phax plan "your goal"`)
	}
	if !u.OK {
		return cli.Reported(u.exit)
	}
	return nil
}

// report notes a check that has passed with message, or failed with err.
func (u *checkup) report(name, message string, err error) bool {
	if err == nil {
		u.add(doctorCheck{Name: name, Status: checkOK, Message: message})
		return true
	}
	stop := fault.From(err)
	if found, ok := errors.AsType[diag.List](err); ok {
		stop = fault.New(fault.Invalid, "is not valid").Showing(found.Error())
	}
	u.exit = cmp.Or(u.exit, stop.Kind)
	u.add(doctorCheck{name, checkFailed, stop.Message, stop.Detail, stop.Next})
	return false
}

func (u *checkup) warn(name, message, next string) {
	u.add(doctorCheck{Name: name, Status: checkWarning, Message: message, Next: next})
}

func (u *checkup) add(c doctorCheck) {
	if u.env.Ctx.Err() != nil || slices.Contains(u.Checks, c) && c.Status != checkOK {
		return
	}
	if u.Checks = append(u.Checks, c); u.quiet {
		return
	}
	indent := strings.Repeat(" ", 6)
	u.env.Printf("%-5s %-13s %s\n", c.Status, c.Name, c.Message)
	if c.Detail != "" {
		u.env.Printf("%s\n", term.Indent(c.Detail, indent+"| "))
	}
	if c.Next != "" {
		u.env.Printf("%sNext: %s\n", indent, c.Next)
	}
}
