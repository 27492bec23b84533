// Package usher starts many processes inside one fence.
//
// A process can signal only those that descend from the same act of fencing. So that an agent's command
// can stop the server that an earlier one started, one fenced process, the usher, starts them all.
package usher

import (
	"errors"
	"fmt"
	"net"
	"os"
	"sync"

	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox/wire"
)

// started is the first reply to a launch. The second is the exit status.
type started struct {
	PID     int
	Failure string
}

type usher struct {
	fenced proc.Starter
	mu     sync.Mutex
	// control is nil until the first process is asked for.
	control *net.UnixConn
}

// Behind returns a Starter that has fenced start only the usher, from phax's own program. The usher
// carries the mark of the first launch, and ends with that tree. Each launch needs all three streams.
func Behind(fenced proc.Starter) proc.Starter { return (&usher{fenced: fenced}).start }

func (u *usher) start(launch proc.Launch, stdio proc.Stdio) (proc.Process, error) {
	conn, theirs, err := wire.Pair()
	if err != nil {
		return proc.Process{}, err
	}
	var reply started
	err = errors.Join(u.handOver(theirs, launch.Mark), theirs.Close())
	if err == nil {
		reply, err = ask(conn, launch, stdio)
	}
	if err != nil {
		return proc.Process{}, errors.Join(err, conn.Close())
	}
	return proc.Process{PID: reply.PID, Exited: wire.AwaitExit(conn)}, nil
}

func ask(conn *net.UnixConn, launch proc.Launch, stdio proc.Stdio) (started, error) {
	if err := wire.Send(conn, launch, stdio[:]...); err != nil {
		return started{}, err
	}
	reply, _, err := wire.Receive[started](conn)
	if err == nil && reply.Failure != "" {
		err = errors.New(reply.Failure)
	}
	return reply, err
}

// handOver gives the usher the connection for one launch. A command may have killed it, so it is started as needed.
func (u *usher) handOver(conn *os.File, mark proc.Mark) (err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.control != nil {
		if err := wire.HandOver(u.control, conn); err == nil {
			return nil
		}
	}
	u.control, err = u.launch(mark)
	if err != nil {
		return fmt.Errorf("cannot start the fence's first process: %w", err)
	}
	return wire.HandOver(u.control, conn)
}

func (u *usher) launch(mark proc.Mark) (*net.UnixConn, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	control, theirs, err := wire.Pair()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	process, err := u.fenced(proc.Launch{Argv: []string{self, name}, Dir: "/", Mark: mark}, proc.Stdio{theirs})
	if err != nil {
		return nil, errors.Join(err, control.Close())
	}
	go func() {
		<-process.Exited
		_ = control.Close()
	}()
	return control, nil
}
