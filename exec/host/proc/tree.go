package proc

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// killWait is how long a killed process may take to go, as when it waits for a disk.
const killWait = 10 * time.Second

// process is a row of the system's process table.
type process struct {
	pid, parent, session int
	zombie               bool
	marks                []Mark
}

// tree selects processes: those with one of its marks, their sessions and their descendants.
type tree struct {
	has func(Mark) bool
	// leader and began, if known, are the first process and its start.
	leader int
	began  time.Time
	// sessions are known to belong to it.
	sessions []int
}

// Sweep ends whatever a dead phax left running for owner, and waits until it is gone.
func Sweep(owner string) error {
	if owner == "" {
		return nil
	}
	want := ownerMark(owner)
	return tree{has: func(m Mark) bool { return m.owner() == want }}.end(termGrace)
}

// end asks the tree to stop, and after grace kills it. It looks again until nothing is
// left, since a process can fork while it is being signalled.
func (t tree) end(grace time.Duration) error {
	sessions := map[int]bool{}
	asked := map[int]bool{}
	if t.leader != 0 {
		sessions[t.leader] = true
	}
	for _, session := range t.sessions {
		sessions[session] = true
	}
	began := time.Now()
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		table, err := processes(t.leader, t.began)
		if err != nil {
			return fmt.Errorf("cannot list processes: %w", err)
		}
		waited := time.Since(began)
		left := 0
		for _, p := range t.members(table, sessions) {
			var signal syscall.Signal
			if waited >= grace {
				signal = syscall.SIGKILL
			} else if !asked[p.pid] {
				signal = syscall.SIGTERM
				asked[p.pid] = true
			}
			// Another user's process, as under sudo, is beyond reach.
			if err := syscall.Kill(p.pid, signal); !p.zombie && !errors.Is(err, syscall.EPERM) {
				left = p.pid
			}
		}
		if left == 0 {
			return nil
		}
		if waited > grace+killWait {
			return fmt.Errorf("process %d is still running after SIGKILL", left)
		}
		time.Sleep(pause)
	}
}

// members picks the tree from table, and adds its sessions to sessions. A tree starts
// in a new session, so a session with one member in it belongs to it whole.
func (t tree) members(table []process, sessions map[int]bool) []process {
	self := os.Getpid()
	own, _ := unix.Getsid(0)
	var found []process
	in := map[int]bool{}
	for grew := true; grew; {
		grew = false
		for _, p := range table {
			if in[p.pid] || p.pid == self || p.session == own {
				continue
			}
			if sessions[p.session] || in[p.parent] || slices.ContainsFunc(p.marks, t.has) {
				in[p.pid] = true
				grew = true
				sessions[p.session] = p.session > 1
				found = append(found, p)
			}
		}
	}
	return found
}
