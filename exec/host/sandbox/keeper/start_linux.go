package keeper

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"phax.dev/phax/exec/host/sandbox/wire"
)

// The names under which phax's program is a keeper, or the first process of a room.
const (
	keeperName = "phax-keeper"
	roomName   = "phax-room"
)

// This is in init so that it works in every program that can start a keeper.
func init() {
	var serve func(*net.UnixConn) error
	switch os.Args[0] {
	case keeperName:
		serve = keep
	case roomName:
		serve = hold
	default:
		return
	}
	const firstExtraFile = 3
	conn, err := wire.Adopt(os.NewFile(firstExtraFile, "control"))
	if err != nil || serve(conn) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// again returns the command that runs this program under another name, with conn as its control connection.
func again(name string, conn *os.File, attr *syscall.SysProcAttr) *exec.Cmd {
	return &exec.Cmd{
		Path:        "/proc/self/exe",
		Args:        []string{name},
		Dir:         "/",
		Env:         []string{},
		ExtraFiles:  []*os.File{conn},
		SysProcAttr: attr,
	}
}

func startKeeper(control *os.File) (*exec.Cmd, error) {
	attr := &syscall.SysProcAttr{Setsid: true, Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS}
	if os.Geteuid() == 0 {
		// Root's builds set owners and change users, so every id keeps its meaning.
		attr.UidMappings, attr.GidMappings = everyID("uid_map"), everyID("gid_map")
		setgroups, _ := os.ReadFile("/proc/self/setgroups")
		attr.GidMappingsEnableSetgroups = strings.HasPrefix(string(setgroups), "allow")
	} else {
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		attr.AmbientCaps = []uintptr{
			unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_SYS_PTRACE, unix.CAP_SETPCAP, unix.CAP_NET_ADMIN,
			unix.CAP_NET_BIND_SERVICE, unix.CAP_DAC_OVERRIDE, unix.CAP_DAC_READ_SEARCH, unix.CAP_FOWNER, unix.CAP_CHOWN,
		}
	}
	cmd := again(keeperName, control, attr)
	// A proxy of the user's may speak TLS, with a certificate of their own.
	for _, name := range []string{"SSL_CERT_FILE", "SSL_CERT_DIR"} {
		cmd.Env = append(cmd.Env, name+"="+os.Getenv(name))
	}
	if err := cmd.Start(); err != nil {
		return nil, &Unavailable{fmt.Sprintf("no user namespace can be made (%v)", unwrapped(err))}
	}
	return cmd, nil
}

// everyID maps each id that phax's own namespace has to itself.
func everyID(file string) []syscall.SysProcIDMap {
	var ranges []syscall.SysProcIDMap
	text, _ := os.ReadFile("/proc/self/" + file)
	for line := range strings.Lines(string(text)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
			ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return ranges
}

// unwrapped leaves out the path of phax's own program, which explains nothing.
func unwrapped(err error) error {
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
