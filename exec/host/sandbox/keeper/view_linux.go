package keeper

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"slices"

	"golang.org/x/sys/unix"

	"phax.dev/phax/exec/host/sandbox/wire"
)

// hold is a room's first process: it makes the view, and then stays until the keeper goes.
func hold(control *net.UnixConn) error {
	// No command can end the room, and with SIGCHLD ignored the kernel reaps its orphans.
	signal.Ignore()
	plan, _, err := wire.Receive[Plan](control)
	if err != nil {
		return err
	}
	if err := wire.Send(control, reply{Failure: failureOf(makeView(plan.Mounts))}); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, control)
	return err
}

// devices is a /dev without the machine's disks and terminals. The keeper's own mounts follow it.
var devices = []Mount{
	{Kind: Mask, Target: "/dev"},
	{ReadOnly, "/dev/null", "/dev/null"},
	{ReadOnly, "/dev/zero", "/dev/zero"},
	{ReadOnly, "/dev/full", "/dev/full"},
	{ReadOnly, "/dev/random", "/dev/random"},
	{ReadOnly, "/dev/urandom", "/dev/urandom"},
	{ReadOnly, "/dev/tty", "/dev/tty"},
	{Link, "/proc/self/fd", "/dev/fd"},
	{Link, "fd/0", "/dev/stdin"},
	{Link, "fd/1", "/dev/stdout"},
	{Link, "fd/2", "/dev/stderr"},
	{Link, "pts/ptmx", "/dev/ptmx"},
}

func makeView(mounts []Mount) error {
	mounts = slices.Concat(devices, mounts)
	// The sources are out of sight once the root has changed.
	sources := make([]source, len(mounts))
	for i, m := range mounts {
		taken, err := m.take()
		if err != nil {
			return err
		}
		sources[i] = taken
	}
	if err := changeRoot(); err != nil {
		return &Unavailable{fmt.Sprintf("no view of the files can be made (%v)", err)}
	}
	for i, m := range mounts {
		if err := m.put(sources[i]); err != nil {
			return fmt.Errorf("cannot mount %s: %w", m.Target, err)
		}
	}
	return errors.Join(addTerminals(), guardKernel(), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
}

// changeRoot makes a read-only copy of the machine's files the root, with the room's own /proc.
func changeRoot() error {
	root, err := Mount{Kind: ReadOnly, Source: "/"}.take()
	if err != nil {
		return err
	}
	// Any folder serves to hold the copy until it is the root.
	const staging = "/dev"
	if err := root.attach(staging); err != nil {
		return err
	}
	if err := unix.Chdir(staging); err != nil {
		return err
	}
	if err := unix.Mount("proc", "proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return fmt.Errorf("/proc: %w", err)
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return err
	}
	return errors.Join(unix.Unmount(".", unix.MNT_DETACH), unix.Chdir("/"))
}

func addTerminals() error {
	return errors.Join(
		os.MkdirAll("/dev/shm", 0o755),
		os.Chmod("/dev/shm", 0o777|os.ModeSticky),
		os.Mkdir("/dev/pts", 0o755),
		unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=620"),
	)
}

// guardKernel closes the parts of /proc that root can write without any privilege.
func guardKernel() error {
	if os.Geteuid() != 0 {
		return nil
	}
	for _, name := range []string{"sys", "sysrq-trigger", "irq", "bus", "fs", "acpi", "scsi", "driver"} {
		part, err := Mount{Kind: ReadOnly, Source: "/proc/" + name}.take()
		if err == nil && part.found {
			err = part.attach("/proc/" + name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
