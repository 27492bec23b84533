package proc

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// startStamped starts cmd with its mark in a limit that Linux hands down but does not
// enforce. Unlike the environment, that survives env -i, and servers that overwrite theirs
// to set a title. The calling thread must be locked.
func startStamped(cmd *exec.Cmd, id Mark) error {
	stamp := func() {
		limit := unix.Rlimit{Cur: uint64(id), Max: unix.RLIM_INFINITY}
		_ = unix.Prlimit(cmd.Process.Pid, unix.RLIMIT_LOCKS, &limit, nil)
	}
	// A shell often forks before this thread runs again, so it is held until it has its stamp.
	if startHeld(cmd) {
		stamp()
		_ = unix.PtraceDetach(cmd.Process.Pid) // fails only if it has been killed
		return nil
	}
	err := cmd.Start()
	if err == nil {
		stamp()
	}
	return err
}

// startHeld starts cmd traced, which stops it before its first instruction. Where that is
// not possible, as under a debugger, it leaves cmd unstarted.
func startHeld(cmd *exec.Cmd) bool {
	// A traced program would not get the rights that these bits give it.
	if info, err := os.Stat(cmd.Path); err != nil || info.Mode()&(os.ModeSetuid|os.ModeSetgid) != 0 {
		return false
	}
	attr := *cmd.SysProcAttr
	attr.Ptrace = true
	held := exec.Cmd{
		Path: cmd.Path, Args: cmd.Args, Dir: cmd.Dir, Env: cmd.Env,
		Stdin: cmd.Stdin, Stdout: cmd.Stdout, Stderr: cmd.Stderr, SysProcAttr: &attr,
	}
	if held.Start() != nil {
		return false
	}
	var status unix.WaitStatus
	for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
		_, err = unix.Wait4(held.Process.Pid, &status, 0, nil)
	}
	if !status.Stopped() {
		// A system call filter has killed it for asking.
		_ = held.Process.Release()
		return false
	}
	cmd.Process = held.Process
	return true
}

func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

func onMainThread() bool { return unix.Gettid() == os.Getpid() }
