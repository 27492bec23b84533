// Package keeper makes a box out of Linux's namespaces.
//
// The keeper is a process of phax's that owns one box's user namespace. It mounts the layers, runs
// the relay, and starts each process in one of the box's rooms. A room is a view of the files with a
// process table of its own. When phax ends, however that happens, the keeper ends all of them.
package keeper

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox/relay"
	"phax.dev/phax/exec/host/sandbox/wire"
)

// Layer is a folder whose changes are kept apart from it.
type Layer struct {
	Lower string
	// Dir holds the changes.
	Dir string
	// Dispensable says what to show where the file system cannot layer: the changes alone
	// if it is set, else the lower folder, read-only.
	Dispensable bool
}

// Merged is the source from which a room mounts the layer.
func (l Layer) Merged() string { return filepath.Join(l.Dir, "merged") }

// Plan describes a room. Whatever its mounts do not cover is the machine's own, read-only.
type Plan struct {
	// Mounts are made in order.
	Mounts []Mount
	// Network gives the room a loopback of its own and a relay. Without it, it has the machine's network.
	Network *relay.Rules
}

// Mount is what a room has at one path.
type Mount struct {
	Kind   MountKind
	Source string
	Target string
}

// MountKind says what a mount does.
type MountKind int

// The kinds of mount.
const (
	// ReadOnly and Writable show the source. If that is a link, the target becomes one.
	ReadOnly MountKind = iota
	Writable
	// Mask puts something empty over the target, if it is there.
	Mask
	// Link makes the target a link whose text is the source.
	Link
)

// Unavailable says that this machine has no namespaces for phax, whatever a plan asks.
type Unavailable struct{ Cause string }

func (u *Unavailable) Error() string { return u.Cause }

// Keeper is phax's end of a keeper. It is safe for concurrent use.
type Keeper struct {
	process *exec.Cmd
	ended   chan struct{}
	mu      sync.Mutex
	control *net.UnixConn
}

// spare holds a keeper that waits for its greeting.
var spare = make(chan *Keeper, 1)

// Prestart lets the process for the next Start load while its caller does something else.
func Prestart() {
	k, err := launch()
	if err != nil {
		return // Start will say why.
	}
	select {
	case spare <- k:
	default:
		k.Close()
	}
}

// Start starts a keeper. What it cannot set up is told when a room is opened.
func Start(layers []Layer) (k *Keeper, err error) {
	select {
	case k = <-spare:
	default:
		k, err = launch()
		if err != nil {
			return nil, err
		}
	}
	if err := wire.Send(k.control, greeting{Layers: layers}); err != nil {
		k.Close()
		return nil, &Unavailable{"the keeper has ended: " + err.Error()}
	}
	return k, nil
}

func launch() (*Keeper, error) {
	control, theirs, err := wire.Pair()
	if err != nil {
		return nil, err
	}
	process, err := startKeeper(theirs)
	if err := errors.Join(err, theirs.Close()); err != nil {
		return nil, errors.Join(err, control.Close())
	}
	k := &Keeper{process: process, ended: make(chan struct{}), control: control}
	go func() {
		_ = process.Wait()
		close(k.ended)
	}()
	return k, nil
}

// Alive reports whether the keeper is still there.
func (k *Keeper) Alive() bool {
	select {
	case <-k.ended:
		return false
	default:
		return true
	}
}

// Close ends every process in the box, and waits until the layers are free.
func (k *Keeper) Close() {
	_ = k.control.Close()
	<-k.ended
}

// Room is phax's handle on a room.
type Room struct {
	keeper *Keeper
	id     int
}

// Open makes a room, which lasts as long as the keeper.
func (k *Keeper) Open(plan Plan) (Room, error) {
	answer, err := k.ask(request{Verb: openRoom, Plan: plan})
	return Room{k, answer.Room}, err
}

// Suspend keeps the relay's hosts out of the room's reach, or ends that.
func (r Room) Suspend(suspended bool) error {
	_, err := r.keeper.ask(request{Verb: suspendHosts, Room: r.id, Suspended: suspended})
	return err
}

// Refused returns the hosts that the room has asked for in vain since the last call.
func (r Room) Refused() []string {
	answer, _ := r.keeper.ask(request{Verb: listRefused, Room: r.id})
	return answer.Refused
}

// Start is a proc.Starter. The process's id is that of phax's own process table.
func (r Room) Start(launch proc.Launch, stdio proc.Stdio) (proc.Process, error) {
	start := request{Verb: startProcess, Room: r.id, Launch: launch}
	var files []*os.File
	for i, f := range stdio {
		if f != nil {
			start.Streams = append(start.Streams, i)
			files = append(files, f)
		}
	}
	conn, started, err := r.keeper.begin(start, files...)
	if err != nil {
		return proc.Process{}, err
	}
	return proc.Process{PID: started.PID, Exited: wire.AwaitExit(conn)}, nil
}

func (k *Keeper) ask(r request) (reply, error) {
	conn, answer, err := k.begin(r)
	if err != nil {
		return answer, err
	}
	return answer, conn.Close()
}

// begin sends a request on a connection of its own, and returns that with the first reply.
func (k *Keeper) begin(r request, files ...*os.File) (*net.UnixConn, reply, error) {
	conn, theirs, err := wire.Pair()
	if err != nil {
		return nil, reply{}, err
	}
	k.mu.Lock()
	err = wire.HandOver(k.control, theirs)
	k.mu.Unlock()
	_ = theirs.Close()
	var answer reply
	if err == nil {
		err = wire.Send(conn, r, files...)
	}
	if err == nil {
		answer, _, err = wire.Receive[reply](conn)
	}
	if err != nil {
		err = &Unavailable{fmt.Sprintf("the keeper has ended: %v", err)}
	} else {
		err = answer.Failure.asError()
	}
	if err != nil {
		_ = conn.Close()
		return nil, answer, err
	}
	return conn, answer, nil
}
