package sandbox

import (
	"os"

	"phax.dev/phax/exec/host/proc"
)

// none is the lack of walls in unsafe mode.
type none struct{ policy Policy }

func (none) strength() Strength     { return "" }
func (n none) dir() string          { return n.policy.Worktree }
func (none) commonAt() string       { return "" }
func (none) refusedHosts() []string { return nil }
func (none) intact() bool           { return true }
func (none) close()                 {}

func (none) enter(purpose) (visit, error) {
	tmp, err := shortTmp()
	return visit{start: proc.Start, env: append(proc.Environ(), "TMPDIR="+tmp), tmp: tmp, scratch: []string{tmp}}, err
}

func (none) enterCLI(needs Needs, _ *cliLayout, commands visit) (visit, error) {
	commands.env = needs.Inherited
	return commands, nil
}

// shortTmp makes a temporary folder whose path leaves room for the names of sockets.
func shortTmp() (string, error) {
	dir, err := os.MkdirTemp("/tmp", "phax-")
	return resolve(dir), err
}
