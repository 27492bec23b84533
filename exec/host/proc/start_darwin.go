package proc

import (
	"os/exec"
	"syscall"
)

// macOS cannot set another process's limits, and has no parent-death signal and no
// restrictions on single threads.

func startStamped(cmd *exec.Cmd, _ Mark) error { return cmd.Start() }

func dieWithParent(*syscall.SysProcAttr) {}

func onMainThread() bool { return false }
