package keeper

import (
	"errors"
	"fmt"
	"net"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/sandbox/wire"
)

// server is the keeper's own side.
type server struct {
	// broken is why no room can be opened.
	broken error
	mu     sync.Mutex
	rooms  []*room
}

// keep serves phax until it closes the control connection or dies.
func keep(control *net.UnixConn) error {
	hello, _, err := wire.Receive[greeting](control)
	if err != nil {
		return err
	}
	s := &server{broken: prepare(hello.Layers)}
	for {
		end, err := wire.TakeOver(control)
		if err != nil {
			break
		}
		conn, err := wire.Adopt(end)
		if err != nil {
			break
		}
		go s.serve(conn)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.rooms {
		r.close()
	}
	return tidyLayers(hello.Layers)
}

func prepare(layers []Layer) error {
	// Ubuntu lets anyone make a user namespace, and then refuses its first mount.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return &Unavailable{fmt.Sprintf("nothing can be mounted in a user namespace (%v)", err)}
	}
	// For a moment, each process that starts shares the keeper's memory.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	for _, layer := range layers {
		if err := layer.mount(); err != nil {
			return fmt.Errorf("cannot put a layer over %s: %w", layer.Lower, err)
		}
	}
	return nil
}

func (s *server) serve(conn *net.UnixConn) {
	defer func() { _ = conn.Close() }()
	r, files, err := wire.Receive[request](conn)
	if err != nil {
		return
	}
	answer, exited, err := s.do(r, files)
	// A pipe that the keeper still held would never end.
	wire.Close(files)
	answer.Failure = failureOf(err)
	_ = wire.Send(conn, answer) // phax is gone, and the keeper is about to end
	if exited != nil {
		wire.ReportExit(conn, exited)
	}
}

// do carries out a request. If that starts a process, exited gives its status.
func (s *server) do(r request, files []*os.File) (answer reply, exited <-chan int, err error) {
	if r.Verb == openRoom {
		answer.Room, err = s.open(r.Plan)
		return answer, nil, err
	}
	s.mu.Lock()
	target := s.rooms[r.Room]
	s.mu.Unlock()
	switch {
	case r.Verb == startProcess:
		if len(files) != len(r.Streams) {
			return answer, nil, errors.New("the keeper has too many open files")
		}
		var stdio proc.Stdio
		for i, stream := range r.Streams {
			stdio[stream] = files[i]
		}
		p, err := proc.Restricted(target.enter)(r.Launch, stdio)
		return reply{PID: p.PID}, p.Exited, err
	case target.relay == nil:
	case r.Verb == suspendHosts:
		target.relay.Suspend(r.Suspended)
	case r.Verb == listRefused:
		answer.Refused = target.relay.Refused()
	}
	return answer, nil, nil
}

func (s *server) open(plan Plan) (id int, err error) {
	if s.broken != nil {
		return 0, s.broken
	}
	r, err := newRoom(plan)
	if err != nil {
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rooms = append(s.rooms, r)
	return len(s.rooms) - 1, nil
}
