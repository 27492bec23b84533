package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/proc"
)

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts"}

func (p Policy) confine(spec proc.Spec) (proc.Spec, error) {
	spec.Restrict = p.restrictThread
	return spec, nil
}

func (p Policy) tryConfine(context.Context) error {
	err := proc.OnSpareThread(func() error {
		if err := restrict(grant{accessRead, []string{os.DevNull}}); err != nil {
			return err
		}
		if f, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
			return errors.Join(errors.New("a write outside the sandbox was allowed"), f.Close())
		}
		_, err := os.ReadFile(os.DevNull)
		return err
	})
	if err != nil {
		return fault.New(fault.Preflight, "secure mode confines commands with Landlock, which does not work here: %v", err).
			Then("use Linux 5.13 or later with landlock in its lsm= boot option, in a container that allows the landlock system calls; or run with --security unsafe")
	}
	return nil
}

func confinement() (mechanism string, gaps []string) {
	abi, _ := landlockABI()
	gaps = []string{"file modes and times can be changed anywhere"}
	if abi < abiTruncate {
		gaps = append(gaps, "files can be truncated anywhere (needs Linux 6.2)")
	}
	if abi < abiScopes {
		gaps = append(gaps, "other processes can be signalled (needs Linux 6.12)")
	}
	if abi < abiSockets {
		gaps = append(gaps, "Unix sockets, such as Docker's, can be reached (needs Landlock 9)")
	}
	return fmt.Sprintf("landlock %d", abi), gaps
}

// restrictThread confines the calling thread and all that it starts. Rules hold on to
// files, not names, so they are made afresh: a worktree may have been made anew.
func (p Policy) restrictThread() error {
	l := p.layout()
	const all = accessRead | accessWrite | accessArrange
	return restrict(
		grant{accessRead, slices.Concat(around([]string{"/"}, l.hidden), l.readableInHidden(), resolveAll([]string{p.GitDir, p.Worktree}))},
		grant{accessWrite, devices},
		grant{all | accessConnect, append(p.private(), l.writable()...)},
		// Other programs' sockets live here: ssh-agent's and tmux's.
		grant{all, l.shared},
	)
}
