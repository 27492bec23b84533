package git

import "syscall"

// endWithParent keeps a killed phax from leaving git at work in a worktree.
func endWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGTERM }
