package steer

import (
	"syscall"
	"time"

	"phax.dev/phax/exec/fault"
	"phax.dev/phax/exec/run/store"
)

const (
	// timeToStop is how long a process gets after each signal.
	timeToStop = 10 * time.Second
	pollEvery  = 20 * time.Millisecond
)

// Unlock frees a run. With force it stops the process that holds it, and returns its id; without, it refuses.
// It returns 0 for a run that is free already.
func Unlock(runs store.Store, name string, force bool) (stopped int, err error) {
	if err := runs.Check(name); err != nil {
		return 0, err
	}
	pid, held := runs.Holder(name)
	if !held {
		return 0, nil
	}
	if !force || pid <= 0 {
		return 0, fault.New(fault.Locked, "run %s is in use by process %d, which is still running", name, pid).
			Then("phax unlock %s --force", name)
	}
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if err := syscall.Kill(pid, signal); err != nil {
			return 0, fault.New(fault.Locked, "cannot stop process %d: %v", pid, err)
		}
		if awaitRelease(runs, name, pid) {
			return pid, nil
		}
	}
	return 0, fault.New(fault.Locked, "process %d does not stop", pid)
}

// awaitRelease reports whether a process lets go of a run in time.
func awaitRelease(runs store.Store, name string, pid int) bool {
	deadline := time.Now().Add(timeToStop)
	for time.Now().Before(deadline) {
		if holder, held := runs.Holder(name); !held || holder != pid {
			return true
		}
		time.Sleep(pollEvery)
	}
	return false
}
