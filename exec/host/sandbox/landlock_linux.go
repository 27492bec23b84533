package sandbox

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"phax.dev/phax/exec/host/proc"
)

// The versions of Landlock that brought what is used here.
const (
	abiRefer    = 2
	abiTruncate = 3
	abiNetwork  = 4
	abiScopes   = 6
	abiSockets  = 9
)

const (
	accessRead    = unix.LANDLOCK_ACCESS_FS_READ_FILE
	accessConnect = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	accessWrite   = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	accessArrange = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_REFER
	// accessDevices is granted nowhere: a device node would lead to the whole disk.
	accessDevices = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

var landlockABI = sync.OnceValues(func() (int, error) {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0, errno
	}
	return int(abi), nil
})

// grant is access to all that lies below some paths.
type grant struct {
	access uint64
	paths  []string
}

// restrict takes from the calling thread all access that is not granted.
func restrict(network rules, grants ...grant) error {
	rules, err := newRuleset(network.offline)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(rules.fd) }()
	for _, g := range grants {
		if err := rules.allow(g.access, g.paths); err != nil {
			return err
		}
	}
	for _, port := range network.local {
		if network.offline {
			err = errors.Join(err, rules.allowPort(port))
		}
	}
	// For a moment this thread is in the command's sandbox, which may inspect its members.
	return errors.Join(err, proc.DropPrivileges(), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), rules.enforce())
}

type ruleset struct {
	fd      int
	handled uint64
}

func newRuleset(offline bool) (ruleset, error) {
	abi, err := landlockABI()
	if err != nil {
		return ruleset{}, err
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: accessRead | accessWrite | accessArrange | accessDevices}
	if abi < abiRefer {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if abi < abiTruncate {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if offline {
		attr.Handled_access_net = unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	if abi >= abiScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	if abi >= abiSockets {
		attr.Handled_access_fs |= accessConnect
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET,
		uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return ruleset{}, errno
	}
	return ruleset{int(fd), attr.Handled_access_fs}, nil
}

// allow grants access below each path. One that cannot be opened gets none.
func (r ruleset) allow(access uint64, paths []string) error {
	for _, path := range paths {
		// The paths are resolved, so a link on the way has been put there since.
		how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
		fd, err := unix.Openat2(unix.AT_FDCWD, path, &how)
		if err != nil {
			continue
		}
		err = r.add(fd, access)
		if errors.Is(err, unix.EINVAL) { // not a folder
			err = r.add(fd, access&^accessArrange)
		}
		_ = unix.Close(fd)
		if err != nil && !errors.Is(err, unix.EBADFD) { // a kind of file that Landlock leaves alone
			return fmt.Errorf("cannot allow %s: %w", path, err)
		}
	}
	return nil
}

func (r ruleset) add(fd int, access uint64) error {
	attr := unix.LandlockPathBeneathAttr{Allowed_access: access & r.handled, Parent_fd: int32(fd)}
	return r.addRule(unix.LANDLOCK_RULE_PATH_BENEATH, unsafe.Pointer(&attr))
}

func (r ruleset) allowPort(port int) error {
	const portRule = 2 // LANDLOCK_RULE_NET_PORT
	attr := struct{ access, port uint64 }{unix.LANDLOCK_ACCESS_NET_CONNECT_TCP, uint64(port)}
	return r.addRule(portRule, unsafe.Pointer(&attr))
}

func (r ruleset) addRule(kind uintptr, attr unsafe.Pointer) error {
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r.fd), kind, uintptr(attr), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

func (r ruleset) enforce() error {
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(r.fd), 0, 0); errno != 0 {
		return errno
	}
	return nil
}
