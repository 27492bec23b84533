package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"phax.dev/phax/exec/host/proc"
)

// Hooks and a file monitor are programs that an agent could have edited, and
// upkeep of the repository is left to the user's own git commands.
var settings = []string{
	"-c", "core.hooksPath=/dev/null",
	"-c", "core.fsmonitor=false",
	"-c", "submodule.recurse=false",
	"-c", "gc.auto=0",
	"-c", "maintenance.auto=false",
	"-c", "worktree.useRelativePaths=false",
	"-c", "core.filesRefLockTimeout=1000",
}

var (
	program     = sync.OnceValues(func() (string, error) { return exec.LookPath("git") })
	environment = sync.OnceValue(proc.Environ)
)

// command is where and how one git process runs.
type command struct {
	dir      string
	env      []string
	settings []string
	stdin    string
	// attended keeps git in the terminal's process group, where it can prompt.
	attended bool
}

// Error is a git command that failed.
type Error struct {
	Verb   string
	Code   int
	Stderr string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s: exit status %d", e.Verb, e.Code)
	}
	return fmt.Sprintf("git %s: %s", e.Verb, e.Stderr)
}

// ExitedWith reports whether err is a git command's exit with code.
func ExitedWith(err error, code int) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}

func stderrOf(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Stderr
	}
	return ""
}

func (c command) build(ctx context.Context, args []string) (*exec.Cmd, error) {
	path, err := program()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, slices.Concat(settings, c.settings, args)...)
	cmd.Dir = c.dir
	cmd.Env = slices.Concat(environment(), c.env)
	// In a session of its own, git is not cut short by a Ctrl-C that phax must
	// outlast, and a program that wants the terminal fails instead of hanging.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !c.attended}
	// On SIGTERM git removes its lock files.
	cmd.Cancel = func() error {
		if c.attended {
			return cmd.Process.Signal(syscall.SIGTERM)
		}
		return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
	}
	cmd.WaitDelay = time.Second
	return cmd, nil
}

func (c command) run(ctx context.Context, args ...string) (string, error) {
	cmd, err := c.build(ctx, args)
	if err != nil {
		return "", err
	}
	var stdout strings.Builder
	var stderr proc.Excerpt
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if c.stdin != "" {
		cmd.Stdin = strings.NewReader(c.stdin)
	}
	// The parent-death signal follows the thread that started the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	endWithParent(cmd.SysProcAttr)
	err = cmd.Run()
	if err != nil && ctx.Err() != nil {
		return "", ctx.Err()
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		// git succeeded; a daemon that it started, such as gpg-agent, holds the pipe.
		err = nil
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = &Error{Verb: args[0], Code: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	}
	return stdout.String(), err
}

func (c command) id(ctx context.Context, args ...string) (ID, error) {
	out, err := c.run(ctx, args...)
	return ID(strings.TrimSpace(out)), err
}

// feeding returns c with paths as its NUL-separated input.
func (c command) feeding(paths []string) command {
	c.stdin = strings.Join(paths, "\x00") + "\x00"
	return c
}
