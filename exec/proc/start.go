package proc

import (
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

func command(spec Spec, id mark) (*exec.Cmd, error) {
	if len(spec.Argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	path, err := LookPath(spec.Argv[0], spec.Dir, spec.Env)
	if err != nil {
		return nil, err
	}
	// The marks of outer trees stay, for a phax that a gate starts.
	env := append(slices.Clip(spec.Env), markVar+"="+strings.TrimSpace(Getenv(spec.Env, markVar)+" "+id.String()))
	if filepath.IsAbs(spec.Dir) {
		env = append(env, "PWD="+spec.Dir)
	}
	// In a session of its own, a process can neither prompt on the terminal nor hear Ctrl-C.
	attr := &syscall.SysProcAttr{Setsid: true}
	return &exec.Cmd{Path: path, Args: spec.Argv, Dir: spec.Dir, Env: env, SysProcAttr: attr}, nil
}

// start starts cmd. The channel is closed when it has exited.
func start(cmd *exec.Cmd, restrict func() error, id mark) (<-chan struct{}, error) {
	started, exited := make(chan error), make(chan struct{})
	wait := func() {
		_ = cmd.Wait() // the status is in cmd.ProcessState
		close(exited)
	}
	if restrict == nil {
		go func() {
			// The parent-death signal comes when the starting thread exits, so hold on to it.
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			dieWithParent(cmd.SysProcAttr)
			err := startStamped(cmd, id)
			started <- err
			if err == nil {
				wait()
			}
		}()
		return exited, <-started
	}
	// A restricted thread shares its sandbox with the child and its memory with phax, so
	// it ends at once. That rules out the parent-death signal; the watchdog stands in.
	err := OnSpareThread(func() error {
		if err := restrict(); err != nil {
			return err
		}
		return startStamped(cmd, id)
	})
	if err == nil {
		go wait()
	}
	return exited, err
}

// OnSpareThread runs f on a thread that ends with it.
func OnSpareThread(f func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		if !onMainThread() {
			result <- f()
			return
		}
		// The main thread never ends. While it is held here, f gets another.
		defer runtime.UnlockOSThread()
		result <- OnSpareThread(f)
	}()
	return <-result
}
