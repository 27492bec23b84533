package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// Launch is a process to start. It is plain data, so that another process can start it.
type Launch struct {
	Argv []string
	Dir  string
	Env  []string
	// Mark makes the process part of a tree that a Run ends.
	Mark Mark
}

// Stdio holds a process's standard input, output and error. A nil file is the null device.
type Stdio [3]*os.File

// Process is a process that has started.
type Process struct {
	PID int
	// Exited gives the exit status once, or 128 plus the signal.
	Exited <-chan int
}

// Starter starts a process. A sandbox gives one of its own.
type Starter func(Launch, Stdio) (Process, error)

// StartError says that a program is missing or cannot be run, which is the fault of its command.
type StartError struct{ Cause error }

func (e *StartError) Error() string { return e.Cause.Error() }

func (e *StartError) Unwrap() error { return e.Cause }

// Start is the Starter of processes that are not confined.
func Start(l Launch, stdio Stdio) (Process, error) {
	type result struct {
		pid int
		err error
	}
	started := make(chan result)
	exited := make(chan int, 1)
	go func() {
		// The parent-death signal comes when the starting thread exits, so hold on to it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		cmd, err := l.start(stdio, dieWithParent)
		if err != nil {
			started <- result{err: err}
			return
		}
		started <- result{pid: cmd.Process.Pid}
		exited <- wait(cmd)
	}()
	r := <-started
	return Process{PID: r.pid, Exited: exited}, r.err
}

// Restricted returns a Starter that calls restrict just before each start, on a thread that
// serves for nothing else, so that the process inherits the restrictions and its parent does not.
func Restricted(restrict func() error) Starter {
	return func(l Launch, stdio Stdio) (Process, error) {
		var cmd *exec.Cmd
		// A restricted thread shares its sandbox with the child and its memory with the parent,
		// so it ends at once. That rules out the parent-death signal; the watchdog stands in.
		err := OnSpareThread(func() (err error) {
			if err := restrict(); err != nil {
				return err
			}
			cmd, err = l.start(stdio, func(*syscall.SysProcAttr) {})
			return err
		})
		if err != nil {
			return Process{}, err
		}
		exited := make(chan int, 1)
		go func() { exited <- wait(cmd) }()
		return Process{PID: cmd.Process.Pid, Exited: exited}, nil
	}
}

// start starts the process from the calling thread, which must be locked.
func (l Launch) start(stdio Stdio, adjust func(*syscall.SysProcAttr)) (*exec.Cmd, error) {
	if len(l.Argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	path, err := LookPath(l.Argv[0], l.Dir, l.Env)
	if err != nil {
		return nil, &StartError{err}
	}
	// The marks of outer trees stay, for a phax that a gate starts.
	env := append(slices.Clip(l.Env), markVar+"="+strings.TrimSpace(Getenv(l.Env, markVar)+" "+l.Mark.String()))
	if filepath.IsAbs(l.Dir) {
		env = append(env, "PWD="+l.Dir)
	}
	// In a session of its own, a process can neither prompt on the terminal nor hear Ctrl-C.
	cmd := &exec.Cmd{Path: path, Args: l.Argv, Dir: l.Dir, Env: env, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	adjust(cmd.SysProcAttr)
	stdio.attach(cmd)
	err = startStamped(cmd, l.Mark)
	// The folder is gone, or the script has no interpreter.
	if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ENOEXEC) || errors.Is(err, syscall.EACCES) {
		return nil, &StartError{err}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", l.Argv[0], err)
	}
	return cmd, nil
}

func (s Stdio) attach(cmd *exec.Cmd) {
	if s[0] != nil {
		cmd.Stdin = s[0]
	}
	if s[1] != nil {
		cmd.Stdout = s[1]
	}
	if s[2] != nil {
		cmd.Stderr = s[2]
	}
}

// wait returns the exit status of cmd, or 128 plus the signal that ended it.
func wait(cmd *exec.Cmd) int {
	_ = cmd.Wait() // the status is in cmd.ProcessState
	if cmd.ProcessState == nil {
		return -1
	}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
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
