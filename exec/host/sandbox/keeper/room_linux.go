package keeper

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox/relay"
	"phax.dev/phax/exec/host/sandbox/wire"
)

// room is the keeper's hold on a room.
type room struct {
	// first is the process that made the room's view. All others end with it.
	first      *exec.Cmd
	pidfd      int
	control    *net.UnixConn
	namespaces int
	relay      *relay.Relay
	// claimed counts the addresses that the loopback was given.
	claimed int
}

func newRoom(plan Plan) (*room, error) {
	r := &room{namespaces: unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC}
	if plan.Network != nil {
		r.namespaces |= unix.CLONE_NEWNET
	}
	if err := r.start(); err != nil {
		return nil, err
	}
	if err := r.furnish(plan); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *room) start() error {
	control, theirs, err := wire.Pair()
	if err != nil {
		return err
	}
	defer func() { _ = theirs.Close() }()
	r.control = control
	r.first = again(roomName, theirs, &syscall.SysProcAttr{Cloneflags: uintptr(r.namespaces), PidFD: &r.pidfd})
	if err := r.first.Start(); err != nil {
		_ = control.Close()
		return &Unavailable{fmt.Sprintf("no namespaces can be made (%v)", unwrapped(err))}
	}
	return nil
}

func (r *room) furnish(plan Plan) (err error) {
	if err := wire.Send(r.control, plan); err != nil {
		return err
	}
	if plan.Network != nil {
		if err := r.Inside(raiseLoopback); err != nil {
			return &Unavailable{fmt.Sprintf("no loopback can be made (%v)", err)}
		}
		r.relay, err = relay.Start(*plan.Network, r)
		if err != nil {
			return fmt.Errorf("cannot start the relay: %w", err)
		}
	}
	made, _, err := wire.Receive[reply](r.control)
	if err != nil {
		return err
	}
	return made.Failure.asError()
}

func (r *room) close() {
	_ = r.first.Process.Kill()
	_ = r.first.Wait()
	_ = r.control.Close()
}

// enter moves the calling thread into the room for good, with no more rights than its processes have.
func (r *room) enter() error {
	// Threads share their root folder until one asks for its own.
	if err := unix.Unshare(unix.CLONE_FS); err != nil {
		return err
	}
	if err := unix.Setns(r.pidfd, r.namespaces); err != nil {
		return fmt.Errorf("cannot enter the box: %w", err)
	}
	return proc.DropPrivileges()
}

// Inside implements relay.Network.
func (r *room) Inside(f func() error) error {
	return proc.OnSpareThread(func() error {
		if err := unix.Setns(r.pidfd, unix.CLONE_NEWNET); err != nil {
			return err
		}
		return f()
	})
}

// Claim implements relay.Network.
func (r *room) Claim(address netip.Addr) error {
	r.claimed++
	alias := fmt.Sprint("lo:", r.claimed)
	return r.Inside(func() error {
		set := func(setting uint, value []byte) error {
			return configure(alias, setting, func(i *unix.Ifreq) error { return i.SetInet4Addr(value) })
		}
		return errors.Join(set(unix.SIOCSIFADDR, address.AsSlice()), set(unix.SIOCSIFNETMASK, net.CIDRMask(32, 32)))
	})
}

func raiseLoopback() error {
	return configure("lo", unix.SIOCSIFFLAGS, func(i *unix.Ifreq) error {
		i.SetUint16(unix.IFF_UP)
		return nil
	})
}

// configure changes one setting of a network interface.
func configure(name string, setting uint, fill func(*unix.Ifreq) error) error {
	request, err := unix.NewIfreq(name)
	if err != nil {
		return err
	}
	if err := fill(request); err != nil {
		return err
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	return errors.Join(unix.IoctlIfreq(socket, setting, request), unix.Close(socket))
}
