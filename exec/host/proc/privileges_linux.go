package proc

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// buildCapabilities are those of root's that builds use. With the others, a command could
// read phax's environment from /proc, undo a mount, or go around the file system.
const buildCapabilities = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID |
	1<<unix.CAP_KILL | 1<<unix.CAP_SETGID | 1<<unix.CAP_SETUID | 1<<unix.CAP_NET_BIND_SERVICE

// DropPrivileges leaves the calling thread, and all that it starts, no capabilities but
// those with which root builds, and no way to gain more.
func DropPrivileges() error {
	var keep uint32
	if os.Geteuid() == 0 {
		keep = buildCapabilities
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var caps [2]unix.CapUserData
	if err := unix.Capget(&header, &caps[0]); err != nil {
		return err
	}
	caps = [2]unix.CapUserData{{Effective: caps[0].Effective & keep, Permitted: caps[0].Permitted & keep}}
	return errors.Join(
		unix.Capset(&header, &caps[0]),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
	)
}
