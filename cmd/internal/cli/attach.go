package cli

import (
	"os"

	"phax.dev/phax/exec/action/visit"
)

// Attach runs a program for the person at the terminal, and ends phax as it ends.
func (env *Env) Attach(program visit.Program) error {
	code, err := program.Run(os.Stdin, env.Stdout, env.Stderr)
	if code != 0 {
		return Reported(code)
	}
	return err
}
